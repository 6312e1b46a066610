# Prometheus rules. The chart puts metrics.alerts.docsUrl before each runbook_url.
groups:
  - name: svcbind
    rules:
      - alert: SvcbindNotReady
        expr: sum by (namespace, kind, reason) (svcbind_resources{ready!="True", reason!~"Revoked|LoginRejected"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.kind }} in {{ $labels.namespace }} is not Ready: {{ $labels.reason }}"
          runbook_url: guides/rotation.md#svcbindnotready
      - alert: SvcbindCredentialsStale
        expr: sum by (namespace) (svcbind_resources_not_up_to_date{kind="ServiceBinding", reason="LinkBroken"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A broken link keeps rotations from reaching workloads in {{ $labels.namespace }}
          runbook_url: guides/rotation.md#svcbindcredentialsstale
      - alert: SvcbindRevoked
        expr: sum by (namespace) (svcbind_resources_not_up_to_date{kind="ServiceBinding", reason="Revoked"}) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Workloads in {{ $labels.namespace }} have lost shared credentials
          runbook_url: guides/rotation.md#svcbindrevoked
      - alert: SvcbindWorkloadAtRisk
        expr: max by (namespace, kind, name, binding) (svcbind_workloads_at_risk) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.name }} in {{ $labels.namespace }} may not start another Pod, since the service of its binding {{ $labels.binding }} is gone"
          runbook_url: guides/rotation.md#svcbindworkloadatrisk
      - alert: SvcbindLoginRejected
        expr: sum by (namespace, kind) (svcbind_resources{reason="LoginRejected"}) > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "The gate holds new credentials of a {{ $labels.kind }} in {{ $labels.namespace }}, because the server rejects them"
          runbook_url: guides/rotation.md#svcbindloginrejected
      - alert: SvcbindPausedTooLong
        expr: sum by (namespace) (svcbind_resources_not_up_to_date{reason="Paused"}) > 0
        for: 24h
        labels: { severity: warning }
        annotations:
          summary: A mapper in {{ $labels.namespace }} has been paused for a day
          runbook_url: guides/rotation.md#svcbindpausedtoolong
      - alert: SvcbindControllerDown
        # A controller that is gone reports nothing, so this looks for Leases that were known within the hour.
        expr: max by (name) (max_over_time(leader_election_master_status{name=~"svcbind-.+"}[1h])) unless max by (name) (leader_election_master_status{name=~"svcbind-.+"} == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No replica holds the Lease {{ $labels.name }}
          runbook_url: guides/rotation.md#svcbindcontrollerdown
