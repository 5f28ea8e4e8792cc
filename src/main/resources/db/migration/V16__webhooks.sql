-- The feed reads one catalog's changes, however busy the others are.
create index change_by_catalog on change_log (catalog_id, position);

create table webhook (
  id           uuid primary key,
  catalog_id   uuid not null references catalog on delete cascade,
  -- The levels of the namespace that it is for; empty for the whole catalog.
  namespace    text[] not null,
  url          text not null,
  -- Sealed with the data folder's secret-key.
  secret       text not null,
  -- The creator, and the names whose grants decide what is delivered.
  member       text not null,
  memberships  text[] not null,
  -- A webhook ends with its creator's account, so that it never borrows a later one's grants.
  account_id   text collate "C" references service_account on delete cascade,
  created_at   timestamptz not null,
  -- The change log has been dealt with up to here.
  position     bigint not null,
  delivered_at timestamptz,
  -- Changes up to this time expired before they could be delivered.
  missed_until timestamptz
);

create index webhook_by_catalog on webhook (catalog_id);
