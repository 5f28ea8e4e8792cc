package dev.tarn.lineage;

import static dev.tarn.access.Permission.TABLES_GET;

import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.Resolver;
import dev.tarn.catalog.admin.Catalogs;
import dev.tarn.db.Database;
import dev.tarn.lineage.Graph.Direction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Walks the edges around a table, a hop at a time. The query itself leaves out hidden tables, so
 * the walk neither passes through them nor spends its limits on them.
 */
public record Lineage(Database database, Access access, Resolver resolver, Catalogs catalogs) {
  /** The limits on links and on columns apply to each direction separately. */
  private static final int MAX_LINKS = 250;

  private static final int MAX_COLUMNS = 10_000;

  /** A link, and its distance from the table in jobs, including its own job. */
  record Step(Link link, Direction direction, int hop) {}

  private record Walk(List<Step> steps, boolean truncated) {}

  public Graph graph(Caller caller, Kind kind, EntryName name, Graph.Scope scope) {
    Entry center = resolver.entry(caller, kind, name, TABLES_GET);
    List<Catalog> all = catalogs.visibleTo(Caller.TARN);
    Set<UUID> scopes = scopes(caller, all);
    Walk up = walk(center, Direction.UPSTREAM, scope.upstream(), scope.column(), scopes);
    Walk down = walk(center, Direction.DOWNSTREAM, scope.downstream(), scope.column(), scopes);
    List<Step> steps =
        Stream.concat(up.steps().stream(), down.steps().stream())
            // A path that was outside Tarn when it was reported may lie inside a catalog by now.
            .filter(
                step ->
                    step.link().external() == null
                        || Datasets.isOutside(step.link().external(), all))
            .sorted(Comparator.comparingInt(Step::hop))
            .toList();
    Set<UUID> touched = new HashSet<>();
    steps.forEach(step -> touched.addAll(step.link().run().tables()));
    GraphBuilder graph =
        new GraphBuilder(
            center, resolver.permitted(caller, touched, TABLES_GET), caller.isAdministrator());
    steps.forEach(graph::add);
    return graph.build(up.truncated() || down.truncated());
  }

  /**
   * The ids that the query filters by. A project has no row to match, so a grant on a project is
   * replaced by the ids of its catalogs.
   */
  private @Nullable Set<UUID> scopes(Caller caller, List<Catalog> all) {
    return access
        .scopes(caller, TABLES_GET)
        .map(
            granted -> {
              Set<UUID> scopes = new HashSet<>(granted);
              all.stream()
                  .filter(catalog -> access.allows(caller, catalog.resource(), TABLES_GET))
                  .forEach(catalog -> scopes.add(catalog.id()));
              return scopes;
            })
        .orElse(null);
  }

  private Walk walk(
      Entry center,
      Direction direction,
      int hops,
      @Nullable String column,
      @Nullable Set<UUID> scopes) {
    Frontier frontier = new Frontier(center.id(), direction, column);
    List<Step> steps = new ArrayList<>();
    boolean truncated = false;
    for (int hop = 1; hop <= hops && !truncated && !frontier.tables().isEmpty(); hop++) {
      int room = MAX_LINKS - steps.size();
      int columnRoom =
          MAX_COLUMNS - steps.stream().mapToInt(step -> step.link().columns().size()).sum();
      List<LineageDao.Found> found =
          database.query(
              sql ->
                  LineageDao.around(
                      sql, frontier.tables(), direction, scopes, room + 1, columnRoom));
      truncated = found.size() > room || found.stream().anyMatch(LineageDao.Found::lacksColumns);
      for (Link link :
          frontier.advance(found.stream().limit(room).map(LineageDao.Found::link).toList())) {
        steps.add(new Step(link, direction, hop));
      }
    }
    return new Walk(steps, truncated);
  }
}
