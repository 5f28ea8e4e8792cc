insert into maintenance_policy select id, id, null, null, false, null from catalog where name = 'old';
