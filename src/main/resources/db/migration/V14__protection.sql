alter table catalog add column purge_delay_seconds integer not null default 0;

alter table entry
  -- The table refuses to be dropped, purged or unregistered.
  add column protected boolean not null default false,
  -- When a dropped table's files are to be deleted. Until then it can be restored, and keeps its claims.
  add column purge_at timestamptz;
