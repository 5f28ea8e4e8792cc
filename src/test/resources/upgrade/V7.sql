insert into job (kind, subject, catalog_id, due_at) values ('purge', gen_random_uuid(), gen_random_uuid(), now());
