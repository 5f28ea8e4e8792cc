package dev.tarn.search;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.util.JsonUtil;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/**
 * The SQL that keeps the search index up to date. Both of its queues serve the newest first, ahead
 * of any backlog.
 */
final class IndexDao {
  private IndexDao() {}

  /**
   * Documents are written by one transaction at a time, so that an older state cannot replace a
   * newer one.
   */
  static void lock(Handle sql) {
    sql.execute("select pg_advisory_xact_lock(1952543343)");
  }

  static void noteChanges(Handle sql, long after, long through) {
    sql.execute(
        """
        with changed as (
          select kind, subject_id from change_log
          where position > ? and position <= ? and coalesce((details -> 'redescribes')::boolean, true))
        insert into search_change (subject)
        select subject_id from changed where kind <> 'CATALOG'
        union all
        select id from changed join entry on catalog_id = subject_id where changed.kind = 'CATALOG' and state = 'LIVE'
        """,
        after,
        through);
  }

  static void noteAll(Handle sql) {
    sql.execute(
        """
        insert into search_change (subject)
        select id from entry where state = 'LIVE' union all select id from namespace union all select id from search_document
        """);
  }

  static boolean hasChanges(Handle sql) {
    return sql.select("select max(id) is not null from search_change").mapTo(Boolean.class).one();
  }

  static Set<UUID> takeChanges(Handle sql) {
    return sql.select(
            "delete from search_change where id = any(array(select id from search_change order by id desc limit 100)) returning subject")
        .mapTo(UUID.class)
        .set();
  }

  static void remove(Handle sql, Collection<UUID> ids) {
    sql.createUpdate("delete from search_document where id = any(:ids)")
        .bindArray("ids", UUID.class, ids)
        .execute();
  }

  /** Indexes the subjects' names, and leaves their details to be read. */
  static void putNames(Handle sql, List<Subject> subjects) {
    PreparedBatch batch =
        sql.prepareBatch(
            """
            with named as (
              insert into search_document as d (id, scopes, name_terms) values (:id, :scopes, :terms)
              on conflict (id) do update set scopes = excluded.scopes, name_terms = excluded.name_terms
              where (d.scopes, d.name_terms) <> (excluded.scopes, excluded.name_terms))
            insert into search_unread (id) values (:id)
            on conflict (id) do update set ticket = default, attempts = default, due_at = default
            """);
    subjects.forEach(
        subject ->
            batch
                .bind("id", subject.id())
                .bindArray("scopes", String.class, subject.scopes())
                .bindArray("terms", String.class, Tier.termsOf(subject))
                .add());
    batch.execute();
  }

  static boolean hasUnread(Handle sql) {
    return sql.select("select coalesce(min(due_at) <= now(), false) from search_unread")
        .mapTo(Boolean.class)
        .one();
  }

  /**
   * Takes tickets by subject. Unless one is handed in, it comes up again: after 10 seconds at
   * first, and 3 hours at most. Retries wait for first attempts, so that a bucket which is down
   * holds up no other.
   */
  static Map<UUID, UUID> leaseUnread(Handle sql) {
    return sql.select(
            """
            update search_unread set attempts = attempts + 1, due_at = now() + interval '10 seconds' * 2 ^ least(attempts, 10)
            where id = any(array(select id from search_unread where due_at <= now() order by attempts, due_at desc limit 20))
            returning id, ticket
            """)
        .map(
            (row, context) ->
                Map.entry(row.getObject("id", UUID.class), row.getObject("ticket", UUID.class)))
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Indexes the details of those subjects that have not changed since their ticket was taken. */
  static void putDetails(Handle sql, Map<UUID, UUID> tickets, Map<UUID, Details> read) {
    PreparedBatch batch =
        sql.prepareBatch(
            """
            with read as (delete from search_unread where id = :id and ticket = :ticket returning id)
            update search_document set detail_terms = :terms, details = cast(:details as jsonb)
            where id = (select id from read) and details <> cast(:details as jsonb)
            """);
    read.forEach(
        (id, details) ->
            batch
                .bind("id", id)
                .bind("ticket", tickets.get(id))
                .bindArray("terms", String.class, Tier.termsOf(details))
                .bind("details", JsonUtil.mapper().valueToTree(details).toString())
                .add());
    batch.execute();
  }
}
