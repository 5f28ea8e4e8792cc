-- Rows as a Tarn of schema version 16 wrote them. Like a migration, this file never changes.
insert into webhook (id, catalog_id, namespace, url, secret, member, memberships, account_id, created_at, position)
select '00000000-0000-0000-0000-0000000000f1', '00000000-0000-0000-0000-00000000000c', '{unused}', 'http://127.0.0.1/hook',
       'sealed', 'serviceAccount:etl', '{serviceAccount:etl}', 'etl', now(), last_position
from change_head;
