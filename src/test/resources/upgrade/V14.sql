-- Rows as a Tarn of schema version 14 wrote them. Like a migration, this file never changes.
update entry set protected = true where id = '00000000-0000-0000-0000-000000000001';
