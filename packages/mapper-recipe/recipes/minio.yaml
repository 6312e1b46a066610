apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: minio }
spec:
  description: S3 from a MinIO tenant
  service: { group: minio.min.io, kind: Tenant }
  model: true
  parameters:
    - { name: user, description: "A Secret in spec.users, or root. Default: the only one, or else root." }
    - { name: bucket, description: "Default: the only one in spec.buckets, or none." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: user, choose: { from: .spec.users, fallbacks: [root], parameter: user, item: chosen } }
          - { name: env, source: root, key: config.env, parse: env }
          - { name: id, source: user, key: CONSOLE_ACCESS_KEY, transform: [{ convert: trim }] }
          - { name: id, path: $env.MINIO_ROOT_USER, default: "{$env.MINIO_ACCESS_KEY}" }
          - { name: id, path: '.spec.env[?(@.name=="MINIO_ROOT_USER")].value', unless: $chosen }
          - { name: key, source: user, key: CONSOLE_SECRET_KEY, transform: [{ convert: trim }] }
          - { name: key, path: $env.MINIO_ROOT_PASSWORD, default: "{$env.MINIO_SECRET_KEY}" }
          - { name: key, path: '.spec.env[?(@.name=="MINIO_ROOT_PASSWORD")].value', unless: $chosen }
          - fail: config.env in the Secret of spec.configuration lacks MINIO_ROOT_USER or MINIO_ROOT_PASSWORD; add them
            unless: $chosen || $id && $key
          - { name: bucket, path: .parameters.bucket }
          - { name: bucket, choose: { from: .spec.buckets, optional: true, parameter: bucket } }
          - { name: region, path: $env.MINIO_SITE_REGION, default: "{$env.MINIO_REGION}" }
          - { name: region, path: '.spec.env[?(@.name=="MINIO_SITE_REGION")].value' }
          - { name: host, path: "minio.{.metadata.namespace}.svc" }
          - { name: isAuto, value: "true", unless: .spec.requestAutoCert == false }
          - { name: ownMode, source: own, key: tls.crt, transform: [{ tlsModeFor: $host }] }
          # For a name that the tenant's own certificate lacks, the server shows the one that the cluster has signed.
          - name: usesAuto
            value: "true"
            when: $isAuto
            unless: .spec.externalCertSecret[0] && !$ownMode == "verify-ca"
          - { name: ca, source: cluster, key: ca.crt }
          - { name: ca, source: own, key: ca.crt, unless: $usesAuto }
          - { name: tls, value: require, when: $usesAuto }
          - { name: tls, path: $ownMode, default: require, when: ".spec.externalCertSecret[0]" }
        sources:
          - { id: user, name: "{$user}", when: $chosen }
          - { id: root, name: "{.spec.configuration.name}", when: .spec.configuration.name, unless: $chosen }
          - { id: own, name: "{.spec.externalCertSecret[0].name}", optional: true }
          - { id: cluster, kind: ConfigMap, name: kube-root-ca.crt, when: $usesAuto, optional: true }
        mappings:
          - { name: type, value: s3 }
          - { name: provider, value: minio }
          - { name: host, path: $host }
          - { name: bucket, path: $bucket, optional: true }
          - { name: region, path: $region, optional: true }
          - { name: access-key-id, path: $id }
          - { name: secret-access-key, path: $key }
          # The operator gives each of spec.users the policy consoleAdmin.
          - { name: administrator, value: "true" }
          - { name: ca.crt, path: $ca, optional: true }
          - { name: tls-mode, path: $tls, optional: true }
