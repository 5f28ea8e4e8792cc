package dev.tarn.api.admin;

import dev.tarn.access.Access;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Collections;
import java.util.Set;

/**
 * Metrics in Prometheus's text format. They name catalogs, so not every caller may read them.
 *
 * @param readers the members who may, besides the administrator
 * @param refresh brings the figures that come from the database up to date
 */
public record MetricsRoute(PrometheusMeterRegistry metrics, Set<String> readers, Runnable refresh) {
  public Route route() {
    return Route.get("/metrics", this::scrape);
  }

  private Reply scrape(Request request) {
    if (Collections.disjoint(readers, request.caller().memberships())) {
      Access.requireAdministrator(
          request.caller(), "read metrics, besides those named by --metrics-reader");
    }
    refresh.run();
    return Reply.ok(metrics::scrape)
        .withHeader("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
  }
}
