package dev.tarn.http;

import static dev.tarn.testing.Lake.TABLES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Bytes;
import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestServer;
import dev.tarn.testing.remote.Federating;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompressedRepliesTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final String ONLY_GZIP = "gzip, identity;q=0";
  private static final String T = TABLES + "/t";
  private static final String LONG = "a long value, ".repeat(5000);

  private static HttpResponse<byte[]> get(Api api, String path, String encodings) {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(api.base() + path));
    api.with("Accept-Encoding", encodings).headers().forEach(request::header);
    return Scratch.unchecked(
        () -> HTTP.send(request.build(), HttpResponse.BodyHandlers.ofByteArray()));
  }

  private static String header(HttpResponse<?> reply, String name) {
    return reply.headers().firstValue(name).orElse("");
  }

  /** Also checks the trailer's CRC and length, and that the first member holds everything. */
  private static byte[] gunzip(byte[] gzip) throws IOException {
    byte[] content = new GZIPInputStream(new ByteArrayInputStream(gzip)).readAllBytes();
    Inflater first = new Inflater(/* nowrap= */ true);
    ByteStreams.exhaust(
        new InflaterInputStream(new ByteArrayInputStream(gzip, 10, gzip.length), first));
    assertThat(first.getBytesRead()).isEqualTo(gzip.length - 18);
    first.end();
    return content;
  }

  private static String unpacked(HttpResponse<byte[]> reply) throws IOException {
    assertThat(header(reply, "Content-Encoding")).isEqualTo("gzip");
    assertThat(header(reply, "Vary")).isEqualTo("Accept-Encoding");
    return new String(gunzip(reply.body()), UTF_8);
  }

  @Test
  void anyHeadAndTailMakeOneMember() throws IOException {
    Random random = new Random(1);
    for (int tailBytes : List.of(0, 1, 8191, 300_000, (1 << 20) + 1)) {
      byte[] tail = new byte[tailBytes];
      random.nextBytes(tail);
      GzipTail compressed = new GzipTail(List.of(ByteBuffer.wrap(tail)));
      for (int headBytes : List.of(0, 1, 65_534, 65_535, 65_536, 131_070, 200_000)) {
        byte[] head = new byte[headBytes];
        random.nextBytes(head);
        ByteArrayOutputStream gzip = new ByteArrayOutputStream();
        compressed.after(head).writeTo(gzip);

        assertThat(ByteBuffer.wrap(gunzip(gzip.toByteArray())))
            .isEqualTo(ByteBuffer.wrap(Bytes.concat(head, tail)));
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          gzip, x-gzip, deflate      | EITHER
          GZip ; Q=0.5               | EITHER
          x-gzip                     | EITHER
          br, *                      | EITHER
          gzip;q=0.5, identity;q=0.5 | EITHER
          ''                         | PLAIN
          br, zstd, gzipped          | PLAIN
          gzip;q=0                   | PLAIN
          *, gzip;q=0.000            | PLAIN
          gzip;q=0.5, identity       | PLAIN
          gzip;q=NaN                 | PLAIN
          gzip;q=                    | PLAIN
          identity;q=0               | PLAIN
          gzip, identity;q=0         | GZIP
          gzip, *;q=0                | GZIP
          """)
  void readsWhatTheClientAccepts(String header, AcceptEncoding expected) {
    assertThat(AcceptEncoding.of(Splitter.on(',').trimResults().splitToList(header)))
        .isEqualTo(expected);
  }

  @Test
  void compressesAFileOnlyOnceItIsLoadedOftenAndNeverForACommit() throws IOException {
    Lake lake = TestServer.shared().newLocalLake();
    lake.create("t");
    Api gzip = lake.api().with("Accept-Encoding", "gzip");
    assertThat(Stream.generate(() -> gzip.get(T).ok().header("Content-Encoding")).limit(6))
        .as("a small file")
        .containsOnlyNulls();

    Api.Response commit =
        gzip.post(T, "{`updates`:[{`action`:`set-properties`,`updates`:{`k`:`" + LONG + "`}}]}");
    List<HttpResponse<byte[]>> loads =
        Stream.generate(() -> get(lake.api(), T, "gzip")).limit(5).toList();

    assertThat(commit.ok().at("/metadata/properties/k")).isEqualTo(LONG);
    assertThat(loads)
        .map(load -> header(load, "Content-Encoding"))
        .containsExactly("", "", "", "gzip", "gzip");
    Api.Response plain = lake.api().with("Accept-Encoding", "gzip;q=0").get(T);
    assertThat(unpacked(loads.get(4))).isEqualTo(plain.text());
    assertThat(plain.header("Vary")).isEqualTo("Accept-Encoding");
    assertThat(loads.get(4).body()).hasSizeLessThan(LONG.length() / 10);

    String tag = header(loads.get(4), "ETag");
    assertThat(tag).isEqualTo("W/" + plain.header("ETag"));
    assertThat(gzip.with("If-None-Match", tag).get(T).status()).isEqualTo(304);
    lake.setProperty("t", "other", "v").ok();
    assertThat(gzip.with("If-None-Match", tag).get(T).at("/metadata/properties/other"))
        .isEqualTo("v");
  }

  @Test
  void eachCallerGetsTheirOwnCredentialAndFormOfTheTable() throws IOException {
    Lake lake = TestServer.shared().newBucketLake();
    Table table = lake.newTable("t");
    Lake.append(table);
    Lake.append(table);
    Api writer = lake.api().vending();
    Api reader = lake.asNew("viewer", "").api().vending();
    assertThat(List.of(writer, reader, lake.api()))
        .map(api -> api.get(T).ok().at("/config/gcs.oauth2.token"))
        .doesNotHaveDuplicates();
    assertThat(writer.get(T + "?snapshots=refs").json().at("/metadata/snapshots")).hasSize(1);

    for (Api api : List.of(writer, reader, lake.api())) {
      for (String path : List.of(T, T + "?snapshots=refs")) {
        assertThat(unpacked(get(api, path, ONLY_GZIP))).isEqualTo(api.get(path).text());
      }
    }
  }

  @Test
  void compressesViews() throws IOException {
    Api api = TestServer.shared().newLocalLake().api();
    api.post("/namespaces/ns/views", Lake.view("v")).ok();

    assertThat(unpacked(get(api, "/namespaces/ns/views/v", ONLY_GZIP)))
        .isEqualTo(api.get("/namespaces/ns/views/v").ok().text());
  }

  @Test
  void compressesAFederatedTableThatIsFetchedAnewForEachLoad() throws IOException {
    Lake remote = TestServer.shared().newLocalLake();
    remote.create("t");
    remote.setProperty("t", "k", LONG).ok();
    try (TestServer server =
        TestServer.shared()
            .sibling(Federating.allow(URI.create(remote.server().url()).getAuthority()))) {
      Api api = Federating.federate(server, Federating.tarn(remote)).api();

      var loads = Stream.generate(() -> get(api, T, "gzip")).limit(4).toList();

      assertThat(unpacked(loads.get(3))).isEqualTo(api.get(T).ok().text()).contains(LONG);
    }
  }

  @Test
  void icebergsClientReadsThem() throws IOException {
    Lake lake = TestServer.shared().newLocalLake();
    lake.create("t");
    lake.setProperty("t", "k", LONG).ok();
    unpacked(get(lake.api(), T, ONLY_GZIP));
    RESTCatalog client = lake.client();

    assertThat(client.loadTable(Lake.name("t")).properties()).containsEntry("k", LONG);
    assertThat(client.loadTable(Lake.name("t")).properties()).containsEntry("k", LONG);
  }
}
