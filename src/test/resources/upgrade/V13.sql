-- Rows as a Tarn of schema version 13 wrote them. Like a migration, this file never changes.
insert into compacted_partition values ('00000000-0000-0000-0000-000000000001', 0, 1);
