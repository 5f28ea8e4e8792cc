-- Rows as a Tarn of schema version 15 wrote them. Like a migration, this file never changes.
update entry set late_token_at = now() where state = 'DROPPED';
