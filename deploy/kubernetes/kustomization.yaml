apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - volumes.yaml
  - server.yaml
  - scaling.yaml
  - network-policy.yaml
  - train.yaml
  - retrain.yaml
images:
  # Set newName to where you pushed the image of docker/Dockerfile.
  - name: firth
    newTag: 0.4.0
