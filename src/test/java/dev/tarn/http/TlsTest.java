package dev.tarn.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.db.StartupException;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Key;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class TlsTest {
  private static final char[] PASSWORD = "changeit".toCharArray();

  private record Pair(Certificate certificate, Key key) {
    static Pair generate(String algorithm) throws Exception {
      Path file = Scratch.folder().resolve("store.p12");
      Process keytool =
          new ProcessBuilder(
                  System.getProperty("java.home") + "/bin/keytool",
                  "-genkeypair",
                  "-alias",
                  "a",
                  "-keyalg",
                  algorithm,
                  "-dname",
                  "CN=tarn",
                  "-ext",
                  "san=ip:127.0.0.1",
                  "-keystore",
                  file.toString(),
                  "-storepass",
                  "changeit")
              .start();
      assertThat(keytool.waitFor()).isZero();
      KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD);
      return new Pair(store.getCertificate("a"), store.getKey("a", PASSWORD));
    }

    /** The key without PKCS#8's wrapping, as older OpenSSL writes it. */
    byte[] bareKey() {
      byte[] pkcs8 = key.getEncoded();
      int at = (pkcs8[1] < 0 ? 2 + (pkcs8[1] & 0x7f) : 2) + 3;
      at += 2 + pkcs8[at + 1];
      return Arrays.copyOfRange(
          pkcs8, at + (pkcs8[at + 1] < 0 ? 2 + (pkcs8[at + 1] & 0x7f) : 2), pkcs8.length);
    }
  }

  private static Path pem(String label, byte[] der) {
    return Scratch.file(
        "-----BEGIN %s-----\r\n%s\r\n-----END %s-----\r\n"
            .formatted(label, Base64.getMimeEncoder().encodeToString(der), label));
  }

  private static TestServer serve(Pair pair, Path key) throws Exception {
    return TestServer.shared()
        .sibling(
            "--tls-cert=" + pem("CERTIFICATE", pair.certificate().getEncoded()),
            "--tls-key=" + key);
  }

  @ParameterizedTest
  @ValueSource(strings = {"RSA", "EC"})
  void servesHttpsFromAKeyInEitherForm(String algorithm) throws Exception {
    Pair pair = Pair.generate(algorithm);
    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null, null);
    trusted.setCertificateEntry("a", pair.certificate());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(trusted);
    SSLContext ssl = SSLContext.getInstance("TLS");
    ssl.init(null, trust.getTrustManagers(), null);

    for (Path key :
        List.of(
            pem("PRIVATE KEY", pair.key().getEncoded()),
            pem(algorithm + " PRIVATE KEY", pair.bareKey()))) {
      try (TestServer server = serve(pair, key)) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(server.url() + "/readyz")).build();
        HttpResponse<String> reply =
            HttpClient.newBuilder()
                .sslContext(ssl)
                .build()
                .send(request, HttpResponse.BodyHandlers.ofString());
        assertThat(reply.statusCode()).isEqualTo(200);
        assertThat(reply.sslSession()).isPresent();
      }
    }
  }

  @Test
  void refusesToStartWithAnotherCertificatesKeyOrNone() throws Exception {
    Pair pair = Pair.generate("EC");
    Path foreign = pem("PRIVATE KEY", Pair.generate("EC").key().getEncoded());

    assertThatThrownBy(() -> serve(pair, foreign))
        .isInstanceOf(StartupException.class)
        .hasMessageContaining("its own key");
    assertThatThrownBy(() -> serve(pair, pem("ENCRYPTED PRIVATE KEY", new byte[9])))
        .hasMessageContaining("unencrypted");
    String withHeaders =
        Files.readString(pem("EC PRIVATE KEY", pair.bareKey()))
            .replaceFirst("\r\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n");
    assertThatThrownBy(() -> serve(pair, Scratch.file(withHeaders)))
        .hasMessageContaining("unencrypted");
  }

  @Test
  void readsBothFromOneFileWithAByteOrderMarkAndStraySpaces() throws Exception {
    Pair pair = Pair.generate("EC");
    String both =
        Files.readString(pem("PRIVATE KEY", pair.key().getEncoded()))
            + "Subject: tarn\r\n"
            + Files.readString(pem("CERTIFICATE", pair.certificate().getEncoded()));
    Path file = Scratch.file("\uFEFF" + both.replace("\r\n", " \r\n  "));

    KeyStore loaded = new Tls(file, file).load().getKeyStore();

    assertThat(loaded.getCertificate("tarn")).isEqualTo(pair.certificate());
  }
}
