package dev.tarn.api.admin;

import dev.tarn.db.Regions;
import dev.tarn.http.Reply;
import dev.tarn.http.Route;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Probes for load balancers and orchestrators. */
public record HealthRoutes(Regions regions) {
  public List<Route> routes() {
    return Stream.of("GET", "HEAD")
        .flatMap(
            method ->
                Stream.of(
                    Route.of(method, "/healthz", request -> ok()).with(Route.Trait.NEVER_WAITS),
                    Route.of(method, "/readyz", request -> ready())))
        .map(route -> route.with(Route.Trait.NEEDS_NO_TOKEN))
        .toList();
  }

  private Reply ready() {
    regions.requireReady();
    return ok();
  }

  private static Reply ok() {
    return Reply.json(Map.of("status", "ok"));
  }
}
