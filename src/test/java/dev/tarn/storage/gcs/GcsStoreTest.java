package dev.tarn.storage.gcs;

import static dev.tarn.testing.Deployment.GOOGLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.tarn.storage.Location;
import dev.tarn.storage.ObjectStore;
import dev.tarn.storage.StorageIdentity;
import dev.tarn.storage.StoreContract;
import dev.tarn.storage.adls.AzureSettings;
import dev.tarn.storage.s3.AwsSettings;
import dev.tarn.testing.Deployment;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class GcsStoreTest {
  private static final Location FILE = Location.parse("gs://bucket/t/file");
  private static final StorageIdentity SERVER = new StorageIdentity.Server(null);
  private static final StorageIdentity USER = new StorageIdentity.EndUser("user:a@b.c", "token");

  private final List<String> tokens = new CopyOnWriteArrayList<>();
  private HttpServer server;

  @AfterEach
  void stop() {
    if (server != null) {
      server.stop(0);
    }
  }

  @Test
  void keepsTheContractOfAStore() {
    Location folder = Location.parse("gs://" + Deployment.newBucket() + "/t");
    StoreContract.check(
        StoreContract.open(folder, AwsSettings.DEFAULT, AzureSettings.DEFAULT), folder);
  }

  @Test
  void listsPastOnePage() {
    Location folder = Location.parse("gs://" + Deployment.newBucket() + "/t");
    for (int i = 0; i < 1001; i++) {
      GOOGLE.write(folder + "/" + i, new byte[1]);
    }
    ObjectStore store = StoreContract.open(folder, AwsSettings.DEFAULT, AzureSettings.DEFAULT);

    assertThat(StoreContract.list(store, folder)).hasSize(1001).doesNotHaveDuplicates();
  }

  @Test
  void triesEveryCallFourTimesInAnOutage() throws IOException {
    ObjectStore store =
        store(USER, Deployment.SERVER_KEY, exchange -> exchange.sendResponseHeaders(503, -1));

    for (Runnable call :
        List.<Runnable>of(
            () -> store.read(FILE, 10),
            () -> store.create(FILE, new byte[1]),
            () -> store.delete(FILE),
            () -> store.holdsFiles(FILE))) {
      tokens.clear();
      assertThatThrownBy(call::run)
          .isInstanceOf(ServiceUnavailableException.class)
          .hasMessageContaining("answered 503");
      assertThat(tokens).hasSize(4).containsOnly("Bearer token");
    }
  }

  @Test
  void aDownloadThatKeepsBreakingOffIsAnOutageAndNotAShortFile() throws IOException {
    ObjectStore store =
        store(
            USER,
            Deployment.SERVER_KEY,
            exchange -> {
              exchange.sendResponseHeaders(200, 100);
              exchange.getResponseBody().write(new byte[3]);
              exchange.getResponseBody().flush();
            });

    assertThatThrownBy(() -> store.read(FILE, 1000))
        .isInstanceOf(ServiceUnavailableException.class);
  }

  @Test
  void unpacksAFileStoredWithGzipEncodingOnlyUpToTheLimit() throws IOException {
    var packed = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(packed)) {
      out.write("content".getBytes(UTF_8));
    }
    ObjectStore store =
        store(
            USER,
            Deployment.SERVER_KEY,
            exchange -> {
              exchange.getResponseHeaders().add("Content-Encoding", "gzip");
              exchange.getResponseHeaders().add("x-goog-stored-content-encoding", "gzip");
              exchange.getResponseHeaders().add("x-goog-generation", "1");
              answer(exchange, packed.toByteArray());
            });

    assertThat(store.read(FILE, 100)).hasValue("content".getBytes(UTF_8));
    assertThat(store.read(FILE, 3)).hasValue("con".getBytes(UTF_8));
  }

  @Test
  void renewsTheServersTokenWhenGoogleNoLongerTakesIt() throws IOException {
    ObjectStore store =
        store(
            SERVER,
            Deployment.SERVER_KEY,
            exchange -> exchange.sendResponseHeaders(tokens.size() == 1 ? 401 : 204, -1));

    store.delete(FILE);

    assertThat(tokens).hasSize(2).doesNotHaveDuplicates();
  }

  @Test
  void aCallersRefusedTokenIsSentOnce() throws IOException {
    ObjectStore store =
        store(USER, Deployment.SERVER_KEY, exchange -> exchange.sendResponseHeaders(401, -1));

    assertThatThrownBy(() -> store.read(FILE, 1)).isInstanceOf(ForbiddenException.class);
    assertThat(tokens).containsExactly("Bearer token");
  }

  @Test
  void aServerWithoutCredentialsSaysSo() throws IOException {
    ObjectStore store =
        store(SERVER, Path.of("no-such-key.json"), exchange -> answer(exchange, new byte[1]));

    for (Runnable call :
        List.<Runnable>of(
            () -> store.read(FILE, 10),
            () -> store.create(FILE, new byte[1]),
            () -> store.delete(FILE),
            () -> store.holdsFiles(FILE))) {
      assertThatThrownBy(call::run)
          .hasMessageStartingWith("The server has no usable Google credentials");
    }
    assertThat(tokens).isEmpty();
  }

  private static void answer(HttpExchange exchange, byte[] body) throws IOException {
    exchange.sendResponseHeaders(200, body.length);
    exchange.getResponseBody().write(body);
  }

  private ObjectStore store(StorageIdentity identity, Path key, HttpHandler handler)
      throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            tokens.add(exchange.getRequestHeaders().getFirst("Authorization"));
            handler.handle(exchange);
          }
        });
    server.start();
    String url = "http://127.0.0.1:" + server.getAddress().getPort();
    var settings =
        new GoogleSettings(url, GOOGLE.stsEndpoint(), GOOGLE.iamCredentialsEndpoint(), key);
    return new GoogleCloud(settings, () -> {}).open(List.of(FILE), identity);
  }
}
