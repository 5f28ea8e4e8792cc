package dev.tarn.maintenance.health;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** The SQL of the ranking. */
final class RankDao {
  /** A table that was dropped or moved a moment ago still has its old rank, and is left out. */
  private static final String BEST =
      """
      select h.score, h.entry_id from table_health h
      where %s and h.score > 0 and (h.score, h.entry_id) < (:score, :entryId)
        and (select e.state = 'LIVE' and e.namespace_id = h.namespace_id from entry e where e.id = h.entry_id)
      order by h.score desc, h.entry_id desc limit :limit
      """;

  private RankDao() {}

  static List<Rank> inCatalog(Handle sql, UUID catalog, Rank after, int limit) {
    return sql.createQuery(BEST.formatted("h.catalog_id = :catalog"))
        .bind("catalog", catalog)
        .bindMethods(after)
        .bind("limit", limit)
        .mapTo(Rank.class)
        .list();
  }

  /**
   * Merges the worst of each granted namespace with the granted tables, so that hidden tables take
   * neither room in the page nor time.
   */
  static List<Rank> inScopes(Handle sql, UUID catalog, Set<UUID> scopes, Rank after, int limit) {
    return sql.createQuery(
            """
            select worst.* from namespace n, lateral (%s) worst where n.catalog_id = :catalog and n.lineage && :scopes
            union
            select worst.* from unnest(:scopes) granted (id), lateral (%s) worst
            order by score desc, entry_id desc limit :limit
            """
                .formatted(
                    BEST.formatted("h.namespace_id = n.id"),
                    BEST.formatted("h.entry_id = granted.id and h.catalog_id = :catalog")))
        .bind("catalog", catalog)
        .bindArray("scopes", UUID.class, scopes)
        .bindMethods(after)
        .bind("limit", limit)
        .mapTo(Rank.class)
        .list();
  }

  static List<Health.Count> counts(Handle sql) {
    return sql.select(
            """
            select c.project, c.name as catalog, kind, tables from catalog c join (
              select catalog_id, kind, count(*) as tables from table_health, unnest(kinds) kind where score > 0 group by 1, 2
            ) found on found.catalog_id = c.id
            """)
        .mapTo(Health.Count.class)
        .list();
  }

  /** Stores the ranks of live tables. */
  static void put(Handle sql, Map<TableFacts, List<Finding>> findings) {
    PreparedBatch batch =
        sql.prepareBatch(
            """
            update table_health set namespace_id = :namespace, score = :score, kinds = :kinds::text[]
            where entry_id = :id and (namespace_id, score, kinds) is distinct from (:namespace, :score, :kinds::text[])
            """);
    findings.forEach(
        (table, found) ->
            batch
                .bind("id", table.id())
                .bind("namespace", table.namespaceId())
                .bind("score", Finding.score(found))
                .bindArray(
                    "kinds", String.class, found.stream().map(each -> each.kind().name()).toList())
                .add());
    batch.execute();
  }

  /**
   * Unranks those of the tables that are not live. Their figures stay, in case they are restored.
   */
  static void removeDropped(Handle sql, Collection<UUID> tables) {
    sql.createUpdate(
            """
            update table_health h set score = 0, kinds = '{}'
            where entry_id = any(:ids) and score > 0 and (select state <> 'LIVE' from entry where id = h.entry_id)
            """)
        .bindArray("ids", UUID.class, tables)
        .execute();
  }
}
