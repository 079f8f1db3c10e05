# The store needs a file system that many nodes can mount, with atomic renames and flock.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: firth-store
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 50Gi}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: firth-corpus
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
