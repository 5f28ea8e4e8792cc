alter table import_mark
  -- The entry that the source's table is in Tarn, under whatever name. A mark outlives its entry.
  add column entry_id uuid,
  -- Until this is set, a table of this UUID is borrowed however it is registered.
  add column taken_over boolean not null default false;

create index import_mark_by_entry on import_mark (entry_id);
create index import_mark_borrowed on import_mark (uuid) where not taken_over;

-- Tables that were imported before this release start as borrowed. A registered file lies in one of
-- its entry's claims, and those stay through renames, moves, drops and purges. A later table that
-- has taken the folder counts too: the source's files may be in it. A mark holds the source's
-- spelling of the location, and a claim the canonical one.
with mark as (
  select catalog_id, uuid, name, string_to_array(
           regexp_replace(regexp_replace(regexp_replace(metadata_location,
             '^s3[an]://', 's3://'), '^abfs://', 'abfss://'), '^(file:(//)?)?/', 'file:///'),
           '/') as segments
  from import_mark
)
update import_mark m set entry_id = c.entry_id
from mark, generate_series(3, cardinality(segments) - 1) as depth, claim c
where c.prefix = array_to_string(segments[1:depth], '/') || '/'
  and (m.catalog_id, m.uuid, m.name) = (mark.catalog_id, mark.uuid, mark.name);

update entry set borrowed = true where kind = 'TABLE' and id in (select entry_id from import_mark);
