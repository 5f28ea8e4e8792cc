package dev.tarn.maintenance;

import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.Resolver;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The maintenance switch, a table's runs, and the request to run it now. */
public record MaintenanceRoutes(
    Resolver resolver, MaintenancePolicies policies, Maintainer maintainer) {
  private static final String TABLE = Route.TARN_NAMESPACE + "/tables/{table}";

  /** Asks for a table's maintenance now. */
  public record MaintainRequest(boolean dryRun) {}

  public List<Route> routes() {
    return Stream.concat(
            PolicyTarget.onEachLevel(resolver, this::policyRoutes).stream(),
            Stream.of(
                Route.post(
                    TABLE + ":maintain",
                    request ->
                        Reply.json(
                            maintainer.maintain(
                                request.caller(),
                                EntryName.from(request, Kind.TABLE),
                                request.body(MaintainRequest.class).dryRun()))),
                Route.get(
                    TABLE + "/maintenance/runs",
                    request ->
                        Reply.json(
                            maintainer.status(
                                request.caller(), EntryName.from(request, Kind.TABLE))))))
        .toList();
  }

  private List<Route> policyRoutes(String resource, Function<Request, PolicyTarget> target) {
    String path = resource + "/maintenance";
    return List.of(
        Route.get(
            path,
            request ->
                policies
                    .get(request.caller(), target.apply(request))
                    .map(Reply::json)
                    .orElse(Reply.EMPTY)),
        Route.of(
            "PUT",
            path,
            request -> {
              PolicyTarget found = target.apply(request);
              MaintenancePolicy policy = request.body(MaintenancePolicy.class);
              policies.set(request.caller(), found, policy);
              return Reply.json(policy);
            }),
        Route.delete(path, request -> policies.clear(request.caller(), target.apply(request))));
  }
}
