package dev.tarn.lineage;

import dev.tarn.catalog.EntryName;
import dev.tarn.storage.Location;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Query;

/** Finds the ids of many tables at once, for the resolver to check. */
final class DatasetDao {
  private DatasetDao() {}

  /** Claims do not overlap, so only the last one that sorts before a path can hold it. */
  static Map<Location, UUID> owners(Handle sql, List<Location> paths) {
    return byPosition(
        paths,
        sql.createQuery(
                """
                select position, c.entry_id as id from unnest((select :paths)) with ordinality wanted (path, position),
                  lateral (select * from claim where prefix <= wanted.path order by prefix desc limit 1) c
                where starts_with(wanted.path, c.prefix)
                """)
            .bindArray("paths", String.class, paths.stream().map(Location::prefix).toList()));
  }

  /**
   * Staged tables count: Spark reports the inputs of a CREATE TABLE AS before it commits the table.
   */
  static Map<EntryName, UUID> named(Handle sql, List<EntryName> names) {
    Function<Function<EntryName, String>, List<String>> column =
        part -> names.stream().map(part).toList();
    return byPosition(
        names,
        sql.createQuery(
                """
                select position, found.id
                from unnest((select :projects), (select :catalogs), (select :namespaces), (select :names))
                  with ordinality wanted (project, catalog, namespace, name, position),
                lateral (
                  select e.id from catalog c
                  join namespace n on n.catalog_id = c.id and n.path_sha256 = decode(wanted.namespace, 'hex')
                  join entry e on e.namespace_id = n.id and e.kind in ('TABLE', 'VIEW') and e.name = wanted.name
                  where c.project = wanted.project and c.name = wanted.catalog and e.state in ('LIVE', 'STAGED')
                  order by e.state = 'LIVE' desc, e.updated_at desc limit 1) found
                """)
            .bindArray(
                "projects",
                String.class,
                column.apply(name -> name.namespace().catalog().project()))
            .bindArray(
                "catalogs", String.class, column.apply(name -> name.namespace().catalog().id()))
            .bindArray(
                "namespaces",
                String.class,
                column.apply(name -> HexFormat.of().formatHex(name.namespace().sha256())))
            .bindArray("names", String.class, column.apply(EntryName::name)));
  }

  private static <K> Map<K, UUID> byPosition(List<K> keys, Query query) {
    return query
        .map(
            (row, context) ->
                Map.entry(keys.get(row.getInt("position") - 1), row.getObject("id", UUID.class)))
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
