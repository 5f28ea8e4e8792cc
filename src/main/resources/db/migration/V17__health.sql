-- What health knows of each table, and the table's rank. See HealthTracker.
create table table_health (
  entry_id          uuid primary key references entry on delete cascade,
  catalog_id        uuid not null,
  -- See Figures. They are those of this version of the table, and null until it has been read.
  figures           jsonb,
  version           bigint not null default 0,
  -- The catalog's max-metadata-bytes when a commit last had to make room.
  made_room_at      integer,
  manifests         bigint not null default 0,
  -- What the last reading of the table's manifests found. See Measurement.
  measured_snapshot bigint,
  measured_files    bigint not null default 0,
  small_files       bigint not null default 0,
  delete_files      bigint not null default 0,
  manifests_read    bigint not null default 0,
  -- Why the table's last maintenance job did nothing.
  obstacle          text not null default '',
  -- The rest follows from the above. The score is 0 for a table that has no findings, or is not live.
  namespace_id      uuid,
  score             bigint not null default 0,
  kinds             text[] not null default '{}'
) with (fillfactor = 80);

create index health_by_catalog on table_health (catalog_id, entry_id);
create index health_rank on table_health (catalog_id, score, entry_id) where score > 0;
create index health_rank_in_namespace on table_health (namespace_id, score, entry_id) where score > 0;
create index health_failing on table_health (entry_id) where 'MAINTENANCE_FAILING' = any(kinds);
create index job_failing on job (kind, subject) where failures > 0;

-- The writers who have lately lost more commits to a table than they have won.
create table losing_writer (
  entry_id  uuid not null references entry on delete cascade,
  member    text not null,
  lost      bigint not null,
  -- Losses less wins, up to a bound, so that a writer who recovers is soon cleared.
  deficit   bigint not null,
  last_loss timestamptz not null default now(),
  primary key (entry_id, member)
);

insert into table_health (entry_id, catalog_id) select id, catalog_id from entry where state = 'LIVE' and kind = 'TABLE';

insert into job (kind, subject, catalog_id, due_at)
select distinct 'rank-catalog', catalog_id, catalog_id, now() from table_health;

insert into change_cursor select 'health', last_position from change_head;
