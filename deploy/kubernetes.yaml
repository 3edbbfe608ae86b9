# Workers, and a nightly run that uses them. Build the image from deploy/Dockerfile,
# and keep AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and any TEMPORAL_API_KEY in a
# Secret named pipeline.
#
# Without Temporal: drop the Deployment, and the run's --executor and --task-queue.
# With `pipeline schedule`: drop the CronJob.
apiVersion: v1
kind: ConfigMap
metadata:
  name: pipeline
data:
  AWS_REGION: us-east-1
  TEMPORAL_ADDRESS: temporal-frontend:7233
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pipeline-worker
spec:
  replicas: 3
  selector:
    matchLabels: {app: pipeline-worker}
  template:
    metadata:
      labels: {app: pipeline-worker}
    spec:
      terminationGracePeriodSeconds: 120
      containers:
        - name: worker
          image: pipeline:1
          args: [worker, --task-queue=nightly, --workers=4, --memory=4GB, --log-format=json]
          envFrom:
            - configMapRef: {name: pipeline}
            - secretRef: {name: pipeline}
          resources:
            # A neural model's weights come on top of --memory.
            requests: {cpu: "4", memory: 6Gi, ephemeral-storage: 10Gi}
            limits: {memory: 6Gi}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: pipeline-nightly
spec:
  schedule: "0 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      podFailurePolicy:
        rules:
          # Wrong usage, and a partial run: trying again cures neither.
          - action: FailJob
            onExitCodes: {operator: In, values: [2, 3]}
      template:
        spec:
          restartPolicy: Never
          terminationGracePeriodSeconds: 120 # to commit what is done
          containers:
            - name: run
              image: pipeline:1
              args:
                - run
                - keyphrase
                - --input=s3://papers/new/
                - --output=s3://papers/phrases
                - --executor=temporal
                - --task-queue=nightly
                - --deadline=6h
                - --memory=2GB
                - --log-format=json
              envFrom:
                - configMapRef: {name: pipeline}
                - secretRef: {name: pipeline}
              resources:
                requests: {cpu: "2", memory: 4Gi, ephemeral-storage: 10Gi}
                limits: {memory: 4Gi}
