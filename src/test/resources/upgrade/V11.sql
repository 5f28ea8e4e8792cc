-- Rows as a Tarn of schema version 11 wrote them. Like a migration, this file never changes.
insert into import_mark (catalog_id, uuid, name, metadata_location, entry_id, taken_over)
values ('00000000-0000-0000-0000-00000000000c', '00000000-0000-0000-0000-0000000000e1', 'ns.live',
        '$ROOT/ns/live/metadata/00000-a.metadata.json', '00000000-0000-0000-0000-000000000001', true);
