package dev.tarn.history;

import static dev.tarn.access.Permission.TABLES_GET;
import static dev.tarn.access.Permission.TABLES_UPDATE_DATA;

import com.google.common.collect.Maps;
import dev.tarn.access.Caller;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.Resolver;
import dev.tarn.db.Database;
import dev.tarn.db.Page;
import dev.tarn.history.HistoryDao.Commit;
import dev.tarn.http.Invalid;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.storage.Storage;
import dev.tarn.table.Entries;
import dev.tarn.table.LoadedMetadata;
import dev.tarn.table.commit.TableCommits;
import dev.tarn.table.commit.TableUpdate;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.exceptions.BadRequestException;

/** A table's commits, and the way back to one of them. */
public record History(
    Database database, Resolver resolver, Storage storage, Entries entries, TableCommits commits) {
  public Page<Commit> list(Caller caller, EntryName name, long beforeVersion, Page.Request page) {
    Entry table = resolver.entry(caller, Kind.TABLE, name, TABLES_GET);
    return page.of(
        database.query(sql -> HistoryDao.before(sql, table, beforeVersion, page.limit())),
        commit -> Long.toString(commit.version()));
  }

  /** Who committed each of these snapshots, as far as the history reaches. */
  public Map<Long, String> authors(Caller caller, EntryName name, List<Long> snapshotIds) {
    Entry table = resolver.entry(caller, Kind.TABLE, name, TABLES_GET);
    return database.query(sql -> HistoryDao.authors(sql, table, snapshotIds));
  }

  /**
   * Gives a table the branches, tags, schema, layout and properties of an earlier version. That is
   * a new commit, not an old pointer: ids are never reused, and the roll-back can itself be undone.
   */
  public Entry rollBack(Caller caller, EntryName name, long version) {
    LoadedMetadata loaded = entries.load(caller, Kind.TABLE, name, TABLES_UPDATE_DATA);
    Entry table = loaded.entry();
    String action = "roll " + name + " back to version " + version;
    Commit commit =
        database.query(sql -> HistoryDao.before(sql, table, version + 1, 1)).stream()
            .filter(found -> found.version() == version)
            .findFirst()
            .orElseThrow(
                () ->
                    new BadRequestException(
                        "Cannot %s: its history has no such commit. Choose one that it lists.",
                        action));
    ConfinedFiles files = table.catalog().files(storage, caller, table.claims());
    TableMetadata then = LiveFiles.requireMetadata(action, files, commit.pointer()).parseTable();
    TableMetadata now = loaded.file().parseTable();
    if (!then.uuid().equals(now.uuid())
        || then.refs().values().stream().anyMatch(ref -> now.snapshot(ref.snapshotId()) == null)
        || !now.schemasById().containsKey(then.currentSchemaId())
        || !now.specsById().containsKey(then.defaultSpecId())) {
      throw new BadRequestException(
          "Cannot %s: its snapshots, schema or partitioning have been expired since. Choose a later one.",
          action);
    }
    LiveFiles.require(action, files, then);
    List<MetadataUpdate> updates = Invalid.refuse(action, () -> changesTo(then, now));
    return commits
        .commit(
            caller,
            List.of(
                new TableUpdate(name, UpdateRequirements.forUpdateTable(now, updates), updates)))
        .get(0)
        .entry();
  }

  private static List<MetadataUpdate> changesTo(TableMetadata then, TableMetadata now) {
    TableMetadata.Builder builder =
        TableMetadata.buildFrom(now)
            .setCurrentSchema(then.currentSchemaId())
            .setDefaultPartitionSpec(then.defaultSpecId())
            .setDefaultSortOrder(then.defaultSortOrderId())
            .setLocation(then.location());
    var properties = Maps.difference(then.properties(), now.properties());
    builder.removeProperties(properties.entriesOnlyOnRight().keySet());
    builder.setProperties(
        Maps.filterKeys(then.properties(), key -> !properties.entriesInCommon().containsKey(key)));
    now.refs().keySet().stream().filter(ref -> then.ref(ref) == null).forEach(builder::removeRef);
    then.refs().forEach(builder::setRef);
    return builder.build().changes();
  }
}
