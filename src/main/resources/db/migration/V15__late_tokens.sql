-- When a token was last vended for a dropped table, to read its past. Its folders wait for that token too.
alter table entry add column late_token_at timestamptz;
