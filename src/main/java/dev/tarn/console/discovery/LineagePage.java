package dev.tarn.console.discovery;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.tarn.catalog.Kind;
import dev.tarn.console.Link;
import dev.tarn.console.Paths;
import dev.tarn.console.Place;
import dev.tarn.console.Places;
import dev.tarn.console.Screen;
import dev.tarn.http.Invalid;
import dev.tarn.http.Request;
import dev.tarn.lineage.Graph;
import dev.tarn.lineage.Lineage;
import java.util.List;
import java.util.Map;

/** The graph around a table, and the columns that flow along it. */
public record LineagePage(Places places, Lineage lineage) {
  public static final ImmutableList<Integer> DEPTHS =
      ImmutableList.of(1, 3, 5, Graph.Scope.MAX_HOPS);

  /**
   * A column of a dataset. Its link follows that column alone, and is empty for a source outside
   * Tarn.
   */
  public record End(String dataset, Link column) {}

  /** A column that one job or several make from another. */
  public record Flow(End from, End to, String transformation) {}

  /** What the page shows. The column is empty unless the graph follows only one. */
  public record Picture(
      Drawing drawing, List<Flow> flows, int depth, String column, boolean truncated) {}

  public Screen screen() {
    return Screen.of(Paths.TABLE + "/lineage", places::table, "discovery/lineage", this::draw);
  }

  /** A view has no lineage page of its own. */
  public static String href(Graph.TableNode table) {
    return Paths.of(table.kind(), table.name()) + (table.kind() == Kind.TABLE ? "/lineage" : "");
  }

  private Picture draw(Request request, Place place) {
    int depth =
        Invalid.refuse(
            "read the depth",
            () ->
                request
                    .query("depth")
                    .map(String::strip)
                    .map(Integer::valueOf)
                    .orElse(Graph.Scope.DEFAULT.upstream()));
    String column = request.query("column").orElse("");
    Graph graph =
        lineage.graph(
            request.caller(),
            Kind.TABLE,
            Paths.table(request),
            new Graph.Scope(depth, depth, Strings.emptyToNull(column)));
    Map<String, Graph.Node> nodes = Maps.uniqueIndex(graph.nodes(), Graph.Node::id);
    return new Picture(
        Drawing.of(graph),
        graph.columns().stream()
            .map(
                mapping ->
                    new Flow(
                        end(requireNonNull(nodes.get(mapping.from())), mapping.fromColumn()),
                        end(requireNonNull(nodes.get(mapping.to())), mapping.toColumn()),
                        mapping.transformation()))
            .distinct()
            .toList(),
        depth,
        column,
        graph.truncated());
  }

  private static End end(Graph.Node node, String column) {
    return node instanceof Graph.TableNode table
        ? new End(
            table.name().toString(),
            new Link(column, href(table) + "?column=" + Paths.encode(column)))
        : new End(((Graph.ExternalNode) node).name(), new Link(column, ""));
  }
}
