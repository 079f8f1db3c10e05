# Publishes a new version, which the servers load by themselves. A pod that is evicted saves a
# checkpoint, and the next one resumes from it.
apiVersion: batch/v1
kind: Job
metadata:
  name: firth-train
spec:
  backoffLimit: 10
  template:
    metadata:
      labels: {app.kubernetes.io/name: firth, app.kubernetes.io/component: trainer}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 300
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - &trainer
          name: train
          image: firth
          args: [train, /corpus, --name=main, --scratch=/scratch]
          resources:
            requests: {cpu: "8", memory: 8Gi}
            limits: {cpu: "8", memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: store, mountPath: /store}
            # The subfolder keeps the volume's lost+found out of the corpus.
            - {name: corpus, mountPath: /corpus, subPath: text, readOnly: true}
            - {name: scratch, mountPath: /scratch}
      containers:
        # The servers cannot write to the store, so their neighbours are computed here, once.
        - <<: *trainer
          name: precompute
          args: [precompute, main]
      volumes:
        - {name: store, persistentVolumeClaim: {claimName: firth-store}}
        - {name: corpus, persistentVolumeClaim: {claimName: firth-corpus}}
        - {name: scratch, emptyDir: {}}
