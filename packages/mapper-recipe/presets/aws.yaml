# The AWS command line and SDKs, such as boto3.
apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: aws
spec:
  for: aws
  presets:
    - types: [s3]
      variables:
        AWS_ENDPOINT_URL: "{{ .uri }}"
        AWS_ACCESS_KEY_ID: "{{ .username }}"
        AWS_SECRET_ACCESS_KEY: "{{ .password }}"
        AWS_REGION: &region '{{ .region | default "us-east-1" }}'
        AWS_DEFAULT_REGION: *region
        AWS_CA_BUNDLE: "{{ .caFile }}"
        S3_BUCKET: "{{ .bucket }}"
