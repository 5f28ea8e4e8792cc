-- The one queue of background work. See JobQueue.
create table job (
  kind       text collate "C" not null,
  subject    uuid not null,
  -- The nil UUID for work that belongs to no catalog.
  catalog_id uuid not null,
  -- While a process runs the job, this is when its lease ends.
  due_at     timestamptz not null,
  lease      uuid,
  -- The earliest time for which the job was requested again while it ran.
  again_at   timestamptz,
  failures   integer not null default 0,
  last_error text not null default '',
  primary key (kind, subject)
);

create index job_by_lane on job (kind, catalog_id, due_at);

insert into job (kind, subject, catalog_id, due_at)
select 'purge', id, catalog_id, now() from entry where state = 'PURGING' and catalog_id is not null;

alter table entry
  -- Another catalog still uses the table's files.
  add column borrowed boolean not null default false,
  -- After a restore, storage may hold later commits than the pointer.
  add column unsound boolean not null default false,
  -- How often the collector has doomed files of the table.
  add column collections bigint not null default 0;

-- A restored database deletes nothing until this is set. It is not backed up.
create table activation (
  only_row boolean primary key default true check (only_row),
  active   boolean not null
);

insert into activation values (true, true);
