# Each night: trains a version, checks it, promotes it and prunes the old ones. A version that
# shrank or that fails its check stays staged, the servers keep the one that they have, and the Job
# fails with the reason in its log.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: firth-retrain
spec:
  schedule: "0 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # Training again would only fail again. An evicted pod resumes from its checkpoint.
      backoffLimit: 0
      podFailurePolicy:
        rules:
          - action: Ignore
            onPodConditions: [{type: DisruptionTarget, status: "True"}]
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
              # For a search space, check on a folder of judged queries instead.
              args: [train, /corpus/text, --name=main, --scratch=/scratch, --check=/corpus/ratings.tsv]
              resources:
                requests: {cpu: "8", memory: 8Gi}
                limits: {cpu: "8", memory: 8Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: store, mountPath: /store}
                - {name: corpus, mountPath: /corpus, readOnly: true}
                - {name: scratch, mountPath: /scratch}
            - <<: *trainer
              name: precompute
              args: [precompute, main]
          containers:
            - <<: *trainer
              name: prune
              args: [prune, main, --keep=7, --keep-training=1]
          volumes:
            - {name: store, persistentVolumeClaim: {claimName: firth-store}}
            - {name: corpus, persistentVolumeClaim: {claimName: firth-corpus}}
            - {name: scratch, emptyDir: {}}
