insert into later_file select id, metadata_location || '.later' from entry where state = 'DROPPED' and metadata_location is not null;
