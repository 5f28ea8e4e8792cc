package dev.tarn.testing.azure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsServer;
import dev.tarn.storage.adls.AzureSettings;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestPostgres;
import dev.tarn.testing.TestServer;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** Microsoft Entra's token endpoint, for one service principal. */
public final class FakeEntra implements AutoCloseable {
  public static final String SECRET = "principal-secret";
  static final String TENANT = "11111111-1111-1111-1111-111111111111";
  static final String PRINCIPAL = "22222222-2222-2222-2222-222222222222";

  final LoopbackTls tls = new LoopbackTls();
  final String token;
  private final HttpsServer server;

  public FakeEntra() throws Exception {
    long now = Instant.now().getEpochSecond();
    token =
        new PlainJWT(
                JWTClaimsSet.parse(
                    Map.<String, Object>of(
                        "iss",
                        "https://sts.windows.net/" + TENANT + "/",
                        "aud",
                        "https://storage.azure.com",
                        "iat",
                        now,
                        "nbf",
                        now,
                        "exp",
                        now + 3600,
                        "oid",
                        PRINCIPAL,
                        "tid",
                        TENANT)))
            .serialize();
    server = tls.serve(this::handle);
  }

  public AzureSettings settings(String storageEndpoint, String secret) {
    Path file =
        Scratch.file(
            "{\"appId\":\"%s\",\"password\":\"%s\",\"tenant\":\"%s\"}"
                .formatted(PRINCIPAL, secret, TENANT));
    return new AzureSettings(
        storageEndpoint, "https://127.0.0.1:" + server.getAddress().getPort(), file);
  }

  /** A port for a test's own storage service, with the certificate that Azure's SDK trusts. */
  public ServerSocket listen() throws IOException {
    return tls.listen();
  }

  /** A Tarn that signs in here. */
  public TestServer serve(String storageEndpoint, String secret) {
    AzureSettings azure = settings(storageEndpoint, secret);
    return new TestServer(
        TestPostgres.newDatabase(),
        "--adls-endpoint=" + azure.storageEndpoint(),
        "--azure-login-endpoint=" + azure.loginEndpoint(),
        "--azure-credentials-file=" + azure.credentialsFile());
  }

  private void handle(HttpExchange exchange) throws IOException {
    Map<String, String> form =
        parameters(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
    boolean known =
        exchange.getRequestURI().getPath().equals("/" + TENANT + "/oauth2/v2.0/token")
            && PRINCIPAL.equals(form.get("client_id"))
            && SECRET.equals(form.get("client_secret"))
            && form.get("scope").contains("https://storage.azure.com/.default");
    byte[] body =
        (known
                ? "{\"token_type\":\"Bearer\",\"expires_in\":3599,\"access_token\":\""
                    + token
                    + "\"}"
                : "{\"error\":\"invalid_client\",\"error_description\":\"AADSTS7000215\"}")
            .getBytes(UTF_8);
    exchange.sendResponseHeaders(known ? 200 : 401, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  static Map<String, String> parameters(String encoded) {
    Map<String, String> decoded = new HashMap<>();
    for (String pair : Splitter.on('&').omitEmptyStrings().split(encoded)) {
      String[] parts = pair.split("=", 2);
      decoded.put(parts[0], URLDecoder.decode(parts[1], UTF_8));
    }
    return decoded;
  }

  @Override
  public void close() {
    server.stop(0);
    tls.close();
  }
}
