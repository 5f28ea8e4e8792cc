-- A secret that was pasted in place of a member was shown to whoever may read the policy or the audit trail.
with secret (pattern) as (values ('tarn_[0-9a-f]{32}|tarn_access\.ey|\mya29\.|\meyJ[\w-]{8,200}\.eyJ')),
revoked as (delete from role_binding using secret where member ~* pattern)
update audit_event set detail = split_part(detail, ' ', 1) || ' (a pasted secret)'
from secret where action in ('iam.grant', 'iam.revoke') and detail ~* pattern;
