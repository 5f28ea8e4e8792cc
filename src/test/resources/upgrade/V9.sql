-- Rows as a Tarn of schema version 9 wrote them. Like a migration, this file never changes.
insert into change_cursor values ('follower', 0);
