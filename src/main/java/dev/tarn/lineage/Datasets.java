package dev.tarn.lineage;

import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.access.Permission;
import dev.tarn.access.Resource;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Resolver;
import dev.tarn.db.Database;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;

/**
 * The datasets of one event, resolved. Only tables that the caller may see count, so a hidden table
 * is to them exactly like a missing one.
 */
record Datasets(Map<Event.Name, Entry> tables, Set<Event.Name> externals) {
  private static final int MAX_NAMES = 20_000;

  static Datasets resolve(
      Database database,
      Access access,
      Resolver resolver,
      Caller caller,
      List<Catalog> catalogs,
      Collection<Event.Dataset> datasets) {
    List<Catalog> visible =
        catalogs.stream().filter(catalog -> access.reveals(caller, catalog.resource())).toList();
    Map<Event.Name, DatasetIdentifiers> clues =
        datasets.stream()
            .collect(
                Collectors.toMap(
                    Event.Dataset::id, dataset -> DatasetIdentifiers.of(dataset, visible)));
    var owners =
        database.query(
            sql ->
                DatasetDao.owners(
                    sql,
                    clues.values().stream()
                        .flatMap(one -> one.location().stream())
                        .distinct()
                        .toList()));
    List<EntryName> names =
        clues.values().stream().flatMap(one -> one.names().stream()).distinct().toList();
    if (names.size() > MAX_NAMES) {
      throw new BadRequestException(
          "Cannot record the event: its datasets could be in too many catalogs. Name their catalog, or send fewer at once.");
    }
    var named = database.query(sql -> DatasetDao.named(sql, names));
    Map<UUID, Entry> permitted =
        resolver.permitted(
            caller,
            Stream.concat(owners.values().stream(), named.values().stream()).toList(),
            Permission.TABLES_GET);
    Datasets resolved = new Datasets(new HashMap<>(), new HashSet<>());
    clues.forEach(
        (id, one) -> {
          Optional<Entry> byLocation = one.location().map(owners::get).map(permitted::get);
          List<Entry> byName =
              one.names().stream()
                  .flatMap(
                      name -> Optional.ofNullable(named.get(name)).map(permitted::get).stream())
                  .toList();
          // A real location is the surer sign: the table may have been renamed since the job ran.
          if (byName.size() == 1 && (byLocation.isEmpty() || one.locationMayBeAGuess())) {
            resolved.tables.put(id, byName.get(0));
          } else if (byLocation.isPresent()) {
            resolved.tables.put(id, byLocation.get());
          } else if (!one.claimsToBeATable()
              && one.location().map(owners::get).isEmpty()
              && isOutside(id, catalogs)) {
            resolved.externals.add(id);
          }
        });
    return resolved;
  }

  /** A path inside a catalog may be a hidden table's, so it is never shown as a plain path. */
  static boolean isOutside(Event.Name dataset, List<Catalog> catalogs) {
    return DatasetIdentifiers.location(dataset)
        .map(
            path ->
                catalogs.stream()
                    .noneMatch(catalog -> path.isInAny(catalog.settings().locations())))
        // Nor is one that cannot be read, and so could be anywhere.
        .orElseGet(() -> !dataset.namespace().matches("(?i)(file|gs|s3[an]?|abfss?)(:.*)?"));
  }

  /** The id under which a dataset is the source of an edge. */
  Optional<UUID> sourceId(Event.Name dataset) {
    return externals.contains(dataset)
        ? Optional.of(Resource.idOf(dataset.joined()))
        : Optional.ofNullable(tables.get(dataset)).map(Entry::id);
  }
}
