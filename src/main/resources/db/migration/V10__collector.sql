-- What a commit took out of a table's metadata: a snapshot, by its manifest list, or a statistics
-- file. Its files stay until the collector finds it released.
create table retired_file (
  entry_id    uuid not null references entry on delete cascade,
  path        text collate "C" not null,
  is_snapshot boolean not null,
  snapshot_id bigint not null,
  parent_id   bigint,
  made_at     timestamptz not null,
  -- Tarn removed it, so the table's policy may keep it past its release time.
  by_policy   boolean not null,
  release_at  timestamptz not null,
  primary key (entry_id, path)
);

-- When a branch or tag left a snapshot, where the snapshots' own times do not tell.
create table former_head (
  entry_id    uuid not null references entry on delete cascade,
  snapshot_id bigint not null,
  left_at     timestamptz not null default now(),
  primary key (entry_id, snapshot_id)
);

-- The last position of a streaming writer whose newest snapshot had to make room.
create table stream_position (
  entry_id   uuid not null references entry on delete cascade,
  writer     text collate "C" not null,
  position   text not null,
  expires_at timestamptz not null,
  primary key (entry_id, writer)
);

-- The folders outside its own claims in which a table has files. No other table deletes there.
-- A row is written before its commit, so it has no key into entry.
create table outside_folder (
  prefix   text collate "C" not null,
  entry_id uuid not null,
  noted_at timestamptz not null default now(),
  primary key (prefix, entry_id)
);

-- One list of files to delete. See DeletionList for its states. Lists are not backed up.
create table deletion_list (
  id              uuid primary key,
  entry_id        uuid not null references entry on delete cascade,
  state           text not null default 'DRAFT',
  deleted_through text collate "C" not null default '',
  changed_at      timestamptz not null default now()
);

create index deletion_list_by_entry on deletion_list (entry_id);

create table doomed_file (
  list_id uuid not null references deletion_list on delete cascade,
  path    text collate "C" not null,
  bytes   bigint not null,
  primary key (list_id, path)
);

create index doomed_file_by_path on doomed_file using hash (path);

create table maintenance_policy (
  resource_id     uuid primary key,
  catalog_id      uuid not null references catalog on delete cascade,
  namespace_id    uuid unique references namespace on delete cascade,
  entry_id        uuid unique references entry on delete cascade,
  enabled         boolean not null,
  orphans_seconds bigint
);

-- The runs of a maintenance task that did something, or failed.
create table maintenance_run (
  id         uuid primary key default gen_random_uuid(),
  entry_id   uuid not null references entry on delete cascade,
  task       text not null,
  start_time timestamptz not null,
  end_time   timestamptz not null,
  count      bigint not null,
  bytes      bigint not null,
  summary    text not null,
  error      text not null
);

create index maintenance_run_by_entry on maintenance_run (entry_id, start_time);

-- A costly task rests between its background runs.
create table maintenance_pause (
  entry_id uuid not null references entry on delete cascade,
  task     text not null,
  until    timestamptz not null,
  primary key (entry_id, task)
);

-- What the table's last maintenance job found, so that a commit need not look up the policies.
alter table entry add column maintained boolean not null default false;

alter table retention_policy drop column due_at, drop column ran_at, drop column swept_at;

alter table entry drop column purge_due_at, drop column purge_failures;

-- Only a table's files say whether it asks for maintenance, or has files outside its folders.
insert into job (kind, subject, catalog_id, due_at)
select 'upgrade-survey', id, catalog_id, now() from entry where state = 'LIVE' and kind = 'TABLE';
