package dev.tarn.faults;

import dev.tarn.faults.client.Marks;
import dev.tarn.faults.cluster.Cluster;
import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** Asks for a table's maintenance now, because a round is over before the background job is due. */
record Maintenance(Cluster cluster, Lake lake, Executor threads, Tally tally) {
  /**
   * The job of a killed process is taken over only much later, and a writer does not wait for that.
   */
  private static final long WAIT_SECONDS = 2;

  void request(String table, int tarn) {
    CompletableFuture.runAsync(() -> maintain(table, tarn), threads)
        .exceptionally(unreachable -> null)
        .completeOnTimeout(null, WAIT_SECONDS, TimeUnit.SECONDS)
        .join();
  }

  private void maintain(String table, int tarn) {
    String url =
        "http://127.0.0.1:" + cluster.portOf(tarn) + "/tarn/v1/" + lake.prefix() + Lake.TABLES;
    Api tables = new Api(url, Map.of()).as(lake.token());
    Api.Response reply = tables.post("/" + table + ":maintain", "{}");
    if (reply.status() == 404) {
      reply = tables.post("/" + Marks.newName(table) + ":maintain", "{}");
    }
    reply
        .json()
        .path("runs")
        .forEach(run -> tally.saw(run.path("task").asText(), run.path("count").asInt()));
  }
}
