package dev.tarn.console.table;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.Resolver;
import dev.tarn.console.Browsing;
import dev.tarn.console.FlashMessage;
import dev.tarn.console.Listing;
import dev.tarn.console.Paths;
import dev.tarn.console.Place;
import dev.tarn.console.Places;
import dev.tarn.console.Screen;
import dev.tarn.db.Page;
import dev.tarn.history.History;
import dev.tarn.history.HistoryDao;
import dev.tarn.history.RollBacks;
import dev.tarn.http.Invalid;
import dev.tarn.http.Paging;
import dev.tarn.http.Request;
import dev.tarn.maintenance.check.InventoryDao;
import dev.tarn.maintenance.health.Finding;
import dev.tarn.maintenance.health.Health;
import dev.tarn.table.Protection;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.transforms.Transform;

/** A table's overview, snapshots and history, and a view's overview. */
public record TablePages(
    Places places,
    Browsing browsing,
    History history,
    RollBacks rollBacks,
    Resolver resolver,
    Protection protection,
    Health health) {
  /** A table's metadata, and how much of the catalog's limit it takes. */
  public record Overview(
      TableMetadata table,
      InventoryDao.Size size,
      List<SchemaChange> changes,
      List<Finding> findings) {
    public List<String> partitioning() {
      return table.spec().fields().stream()
          .map(field -> term(field.transform(), field.sourceId()))
          .toList();
    }

    public List<String> sorting() {
      return table.sortOrder().fields().stream()
          .map(
              field ->
                  term(field.transform(), field.sourceId())
                      + " "
                      + field.direction()
                      + " "
                      + field.nullOrder())
          .toList();
    }

    private String term(Transform<?, ?> transform, int columnId) {
      String column =
          requireNonNullElse(table.schema().findColumnName(columnId), "a dropped column");
      return transform.isIdentity() ? column : transform + "(" + column + ")";
    }
  }

  public List<Screen> screens() {
    return List.of(
        Screen.of(Paths.TABLE, places::table, "table/overview", this::overview),
        Screen.of(Paths.TABLE + "/snapshots", places::table, "table/snapshots", this::timeline),
        Screen.of(Paths.TABLE + "/history", places::table, "table/history", this::commits)
            .posting(this::rollBack),
        Screen.of(
            Paths.VIEW,
            places::view,
            "table/view",
            (request, place) ->
                browsing.view(request.caller(), place, Paths.entry(Kind.VIEW, request))));
  }

  private Overview overview(Request request, Place place) {
    Browsing.Table table = browsing.table(request.caller(), place, Paths.table(request));
    TableMetadata metadata = table.metadata();
    return new Overview(
        metadata,
        new InventoryDao.Size(
            place.title(),
            table.bytes(),
            place.inCatalog().settings().maxMetadataBytes(),
            Instant.ofEpochMilli(metadata.lastUpdatedMillis()),
            !place.isFederated()
                && resolver
                    .visibleEntry(request.caller(), Kind.TABLE, Paths.table(request))
                    .flags()
                    .borrowed(),
            !place.isFederated() && protection.get(request.caller(), Paths.table(request))),
        SchemaChange.of(metadata),
        place.isFederated() ? List.of() : health.of(request.caller(), Paths.table(request)));
  }

  private Listing<SnapshotRow> timeline(Request request, Place place) {
    TableMetadata table = browsing.table(request.caller(), place, Paths.table(request)).metadata();
    Listing<Snapshot> snapshots = Listing.of(request, "after", page -> page(table, page));
    Map<Long, String> authors =
        place.isFederated()
            ? Map.of()
            : history.authors(
                request.caller(),
                Paths.table(request),
                snapshots.items().stream().map(Snapshot::snapshotId).toList());
    Set<Long> main = new HashSet<>();
    // A writer chooses each snapshot's parent, and can close a circle.
    for (Snapshot at = table.currentSnapshot(); at != null && main.add(at.snapshotId()); ) {
      at = at.parentId() == null ? null : table.snapshot(at.parentId());
    }
    return snapshots.map(
        snapshot ->
            new SnapshotRow(
                snapshot,
                authors.getOrDefault(snapshot.snapshotId(), ""),
                table.refs().entrySet().stream()
                    .filter(ref -> ref.getValue().snapshotId() == snapshot.snapshotId())
                    .map(Map.Entry::getKey)
                    .sorted()
                    .toList(),
                main.contains(snapshot.snapshotId())));
  }

  /** Newest first. If the snapshot to resume after has expired, so have most of those before it. */
  private static Page<Snapshot> page(TableMetadata table, Page.Request page) {
    Stream<Snapshot> all =
        Lists.reverse(
            table.snapshots().stream()
                .sorted(
                    Comparator.comparing(Snapshot::sequenceNumber)
                        .thenComparing(Snapshot::timestampMillis))
                .toList())
            .stream();
    Function<Snapshot, String> id = snapshot -> Long.toString(snapshot.snapshotId());
    return page.of(
        (page.after().isEmpty()
                ? all
                : all.dropWhile(snapshot -> !id.apply(snapshot).equals(page.after())).skip(1))
            .limit(page.limit())
            .toList(),
        id);
  }

  /** A page of commits, and the table's newest version, which its roll-back forms send back. */
  public record Commits(Listing<HistoryDao.Commit> listing, long newest) {}

  private Commits commits(Request request, Place place) {
    EntryName name = Paths.table(request);
    Listing<HistoryDao.Commit> listing =
        Listing.of(
            request,
            "after",
            page -> history.list(request.caller(), name, Paging.number(page), page));
    List<HistoryDao.Commit> newest =
        listing.first().isEmpty()
            ? listing.items()
            : history.list(request.caller(), name, Long.MAX_VALUE, new Page.Request("", 1)).items();
    return new Commits(listing, newest.isEmpty() ? 0 : newest.get(0).version());
  }

  private Screen.Outcome rollBack(Request request, Place place) {
    Browsing.requireWayToFiles(request.caller(), place);
    UnaryOperator<String> form = request.form();
    String seen = form.apply("expectedVersion");
    rollBacks.rollBack(
        request.caller(),
        Paths.table(request),
        Invalid.refuse(
            "read the version",
            () ->
                new RollBacks.Target(
                    Long.valueOf(form.apply("version")),
                    seen.isEmpty() ? null : Long.valueOf(seen),
                    form.apply("refs")
                        .lines()
                        .map(String::strip)
                        .filter(ref -> !ref.isEmpty())
                        .toList())));
    return FlashMessage.ROLL_BACK.at(place.href() + "/history");
  }
}
