package dev.tarn.history;

import static dev.tarn.access.Permission.TABLES_GET;

import dev.tarn.access.Caller;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.Resolver;
import dev.tarn.db.Database;
import dev.tarn.db.Page;
import dev.tarn.history.HistoryDao.Commit;
import java.util.List;
import java.util.Map;

/** A table's commits. */
public record History(Database database, Resolver resolver) {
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
}
