apiVersion: apps/v1
kind: Deployment
metadata:
  name: firth
spec:
  selector:
    matchLabels: &labels {app.kubernetes.io/name: firth, app.kubernetes.io/component: server}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: *labels
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
      containers:
        - name: firth
          image: firth
          # The kubelet's gRPC probes cannot speak TLS, so network-policy.yaml guards the port.
          args: [serve, --metrics=0.0.0.0:9464, --insecure, --shutdown-delay=10, --connection-age=60]
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9464}
          # The port opens once the spaces are loaded. With none yet, a pod is alive but not ready.
          startupProbe:
            tcpSocket: {port: 50051}
            periodSeconds: 2
            failureThreshold: 300
          # Each probe is a new gRPC client, so it fails whenever a real one would be turned away.
          readinessProbe:
            grpc: {port: 50051}
            periodSeconds: 3
            timeoutSeconds: 2
          # The kernel accepts connections even for a frozen process, so this one wants a reply.
          livenessProbe:
            httpGet: {path: /livez, port: metrics}
            timeoutSeconds: 5
          # Threads follow the CPU limit, and the memory budget follows the memory limit, which must
          # hold two versions of a space during a swap.
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: store, mountPath: /store, readOnly: true}
      volumes:
        - name: store
          persistentVolumeClaim: {claimName: firth-store, readOnly: true}
---
# Headless, so that a client of dns:///firth:50051 finds every replica and takes turns among them.
apiVersion: v1
kind: Service
metadata:
  name: firth
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: firth, app.kubernetes.io/component: server}
  ports:
    - {name: grpc, port: 50051, appProtocol: grpc}
    - {name: metrics, port: 9464}
