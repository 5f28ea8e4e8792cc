alter table region
  -- When the primary last knew that its peer had not taken over. Null if it has no peer.
  add column confirmed_at timestamptz,
  -- The region whose Postgres wrote this row last. In a promoted standby it still names the other.
  add column written_in text;

-- A confirmation is renewed every second. It lapses when Postgres restarts or Tarn is away,
-- because a hard failover may have happened meanwhile.
create function is_confirmed(confirmed_at timestamptz) returns boolean language sql volatile as $$
  select confirmed_at is null
      or confirmed_at >= greatest(pg_postmaster_start_time(), clock_timestamp() - interval '15 seconds')
$$;

create or replace function begin_write(own text) returns text language plpgsql volatile as $$
declare
  current region;
begin
  perform pg_advisory_xact_lock_shared(1952543342);
  select * into strict current from region;
  if pg_is_in_recovery()
     or not (current.primary_name = own and is_confirmed(current.confirmed_at) or own = '' and current.failovers = 0) then
    return current.primary_name;
  end if;
  return null;
end
$$;

-- The metadata files that were found past a restored pointer, and have been reported. It is not backed up.
create table later_file (
  entry_id uuid not null references entry on delete cascade,
  location text not null
);

create unique index later_file_by_entry on later_file (entry_id, md5(location));

-- A policy was paused by a restore that found storage ahead of the backup.
update activation set active = false where exists (select from retention_policy where paused);

alter table retention_policy drop column paused;
