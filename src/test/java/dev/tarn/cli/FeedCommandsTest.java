package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.cli.client.Shell;
import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Receiver;
import dev.tarn.testing.Receiver.Endpoint;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestServer;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class FeedCommandsTest {
  private final TestServer server = TestServer.shared();
  private final Lake lake = server.newLocalLake();
  private final Cli tarn = Cli.of(server);

  @Test
  void listsChangesAndSaysWhereToGoOn() {
    lake.create("a");
    lake.withNamespace("other").create("b");

    assertThat(tarn.run("changes --catalog %s", lake.id()).lines())
        .hasSize(5)
        .element(2)
        .asString()
        .contains("table.create", "administrator");
    Cli.Result first =
        tarn.run(
            "changes --catalog %s --namespace ns --limit 2 --format value(type,name)", lake.id());
    assertThat(first.lines()).containsExactly("namespace.create\t", "table.create\ta");
    String cursor = first.err().strip().replaceFirst(".*--after ", "");
    assertThat(
            tarn.run("changes --catalog %s --after %s --format value(name)", lake.id(), cursor)
                .lines())
        .containsExactly("", "b");
    assertThat(tarn.run("changes --catalog %s --since 1h --format json", lake.id()).json())
        .hasSize(4);
    tarn.run("changes --follow --catalog %s --after 999999999.", lake.id())
        .failed(1, "Cannot go on");
    tarn.run("changes").failed(2, "--catalog");
  }

  @Test
  void followsThroughARestartOfTheServer() {
    try (TestServer own = server.sibling()) {
      StringWriter out = new StringWriter();
      StringWriter err = new StringWriter();
      Shell shell = new Shell(Cli.of(own).environment(), Optional.empty());
      String[] words = {
        "changes", "--follow", "--limit=3", "--format=json", "--catalog", lake.id()
      };
      var exit =
          CompletableFuture.supplyAsync(
              () -> Tarn.run(shell, new PrintWriter(out), new PrintWriter(err), words),
              run -> new Thread(run).start());
      lake.create("before");
      await().until(() -> out.toString().contains("before"));

      own.restart();
      lake.create("after");

      assertThat(exit).succeedsWithin(Duration.ofSeconds(30)).isEqualTo(0);
      assertThat(
              out.toString()
                  .lines()
                  .map(
                      line ->
                          Scratch.unchecked(() -> Api.JSON.readTree(line)).get("name").asText()))
          .containsExactly("", "before", "after");
      assertThat(err.toString()).contains("Trying again");
    }
  }

  @Test
  void managesAWebhook() {
    Endpoint endpoint = Receiver.SHARED.newEndpoint();
    JsonNode created =
        tarn.run(
                "webhooks create %s --catalog %s --namespace ns --format json",
                endpoint.url, lake.id())
            .json();
    String which = " " + created.get("id").asText() + " --catalog " + lake.id();

    tarn.run("webhooks test" + which).failed(1, "answered 401");
    endpoint.secret = tarn.run("webhooks rotate --format value(secret)" + which).lines().get(0);
    tarn.run("webhooks test" + which).ok();
    assertThat(tarn.run("webhooks list --catalog %s", lake.id()).lines())
        .last()
        .asString()
        .contains(endpoint.url, "ns", "ACTIVE");
    assertThat(tarn.run("webhooks describe" + which).ok().out())
        .contains("cursor")
        .doesNotContain("whsec_");
    tarn.run("webhooks delete" + which).ok();
    tarn.run("webhooks describe" + which).failed(1, "does not exist");
  }
}
