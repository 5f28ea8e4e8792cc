package dev.tarn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.cli.Tarn;
import dev.tarn.cli.client.Shell;
import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.TestServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class BenchCommandTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void countsEveryRequestAndLeavesNothingBehind(boolean onBucket) throws IOException {
    TestServer server = TestServer.shared();
    Lake lake = onBucket ? server.newBucketLake() : server.newLocalLake();
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();

    int code =
        Tarn.run(
            new Shell(Map.of("TARN_DATA_DIR", server.dataDir().toString()), Optional.empty()),
            new PrintWriter(out),
            new PrintWriter(err),
            "bench",
            server.uri(),
            "--warehouse=bl://" + lake.prefix(),
            "--workloads=load-1,commit,create,append-shared",
            "--connections=2",
            "--requests=3",
            "--warmup=0",
            "--duration=1m",
            "--format=json");

    assertThat(code).as(err.toString()).isZero();
    JsonNode rows = Api.JSON.readTree(out.toString());
    assertThat(rows.findValues("errors")).hasSize(4).allMatch(JsonNode::isEmpty);
    assertThat(rows.findValuesAsText("accepted")).startsWith("6", "3", "6");
    assertThat(rows.at("/3/accepted").asInt()).isPositive();
    assertThat(rows.at("/3/accepted").asInt() + rows.at("/3/conflicts").asInt()).isEqualTo(6);
    assertThat(rows.at("/0/reply-bytes").asInt()).isBetween(2000, 4000);
    assertThat(lake.api().get("/namespaces").json().get("namespaces")).hasToString("[[\"ns\"]]");
    assertThat(lake.files()).isEmpty();
  }
}
