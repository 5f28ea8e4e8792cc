-- Trino has been sent a partition's files up to this sequence number. Those that it left as they
-- were do not make the partition due again. The key is a hash of the spec and the values.
create table compacted_partition (
  entry_id        uuid not null references entry on delete cascade,
  key             bigint not null,
  sequence_number bigint not null,
  primary key (entry_id, key)
);
