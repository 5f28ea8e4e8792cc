-- Schema version 12 added no table or column. Like a migration, this file never changes.
select 1;
