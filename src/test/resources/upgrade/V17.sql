-- Rows as a Tarn of schema version 17 wrote them. Like a migration, this file never changes.
update table_health set version = 1, figures = '{"targetFileBytes": 536870912}';

insert into losing_writer (entry_id, member, lost, deficit)
values ('00000000-0000-0000-0000-000000000001', 'serviceAccount:etl', 3, 2);
