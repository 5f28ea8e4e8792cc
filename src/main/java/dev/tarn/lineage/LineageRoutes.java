package dev.tarn.lineage;

import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import dev.tarn.search.SearchRoute;
import java.util.List;

/** Takes OpenLineage events, and shows the graph that they make. */
public record LineageRoutes(Recorder recorder, Lineage lineage) {
  public List<Route> routes() {
    return List.of(
        Route.post("/api/v1/lineage", this::record),
        Route.get(
            Route.TARN_NAMESPACE + "/tables/{table}/lineage",
            request -> graph(request, Kind.TABLE)),
        Route.get(
            Route.TARN_NAMESPACE + "/views/{view}/lineage", request -> graph(request, Kind.VIEW)));
  }

  private Reply record(Request request) {
    OpenLineageJson.read(request.json())
        .ifPresent(event -> recorder.record(request.caller(), event));
    return Reply.EMPTY;
  }

  private Reply graph(Request request, Kind kind) {
    int depth = SearchRoute.number(request, "depth", Graph.Scope.DEFAULT.upstream());
    String direction = request.choice("direction", "both", "upstream", "downstream");
    Graph graph =
        lineage.graph(
            request.caller(),
            kind,
            EntryName.from(request, kind),
            new Graph.Scope(
                direction.equals("downstream") ? 0 : depth,
                direction.equals("upstream") ? 0 : depth,
                request.query("column").filter(column -> !column.isEmpty()).orElse(null)));
    return Reply.json(LineageGraph.of(graph));
  }
}
