package dev.tarn.lineage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.http.Json;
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
    return Reply.json(Json.object());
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
    ObjectNode json = Json.object();
    json.putArray("nodes").addAll(graph.nodes().stream().map(LineageRoutes::write).toList());
    return Reply.json(
        json.putPOJO("edges", graph.edges())
            .putPOJO("columns", graph.columns())
            .put("truncated", graph.truncated()));
  }

  private static ObjectNode write(Graph.Node node) {
    ObjectNode json =
        Json.object()
            .put("id", node.id())
            .put("direction", node.place().direction().name())
            .put("distance", node.place().distance());
    if (node instanceof Graph.TableNode table) {
      json.put("type", table.kind().name())
          .put("name", table.name().toString())
          .put(
              "resource",
              SearchRoute.resource(
                  table.name().namespace(), table.kind().collection(), table.name().name()));
      table.locations().stream().map(Object::toString).forEach(json.putArray("locations")::add);
    } else if (node instanceof Graph.ExternalNode external) {
      json.put("type", "EXTERNAL")
          .put("namespace", external.namespace())
          .put("name", external.name());
    } else if (node instanceof Graph.JobNode job) {
      json.put("type", "JOB")
          .put("namespace", job.namespace())
          .put("name", job.name())
          .put("state", job.state().name())
          .put("time", job.time().toString());
    }
    return json;
  }
}
