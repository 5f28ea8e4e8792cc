package dev.tarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.MoreCollectors;
import com.sun.security.auth.module.UnixSystem;
import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.LocalFileIO;
import dev.tarn.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The release archives, as someone who downloads one meets them. */
@Tag("release")
class ArchiveIT {
  private static final String RELEASE = "tarn-" + System.getProperty("tarn.version");
  private static final boolean ROOT = new UnixSystem().getUid() == 0;
  private static final int NOBODY = 65534;

  @ParameterizedTest
  @CsvSource({"linux, linux-amd64 linux-arm64v8, 105", "macos, darwin-amd64, 138"})
  void holdsItsSystemsPostgresAndOnlyTheLibrariesThatWereTested(
      String system, String platforms, int megabytes) throws IOException {
    String listing = run(new ProcessBuilder("tar", "-tzf", archive(system).toString()));

    assertThat(Pattern.compile("postgres-binaries-(.*)-[0-9.]+jar").matcher(listing).results())
        .map(match -> match.group(1))
        .containsExactlyInAnyOrder(platforms.split(" ", -1));
    try (JarFile jar = new JarFile("target/tarn.jar")) {
      assertThat(libraries(listing))
          .isEqualTo(libraries(jar.getManifest().getMainAttributes().getValue("Class-Path")));
    }
    assertThat(listing)
        .doesNotContain(
            "hadoop", "netty", "grpc-core", "grpc-stub", "proto-google", "httpclient-4", "cdi-api");
    assertThat(Files.size(archive(system))).isLessThan(megabytes * 1_000_000L);
  }

  @Test
  void servesATableFromAPathWithASpaceForAUserWhoIsNotRoot(@TempDir Path temporary)
      throws IOException {
    Path home = Files.createDirectory(temporary.toRealPath().resolve("my home"));
    if (ROOT) {
      Files.setAttribute(temporary, "unix:uid", NOBODY);
      Files.setAttribute(home, "unix:uid", NOBODY);
    }
    Path archive = archive(System.getProperty("os.name").startsWith("Mac") ? "macos" : "linux");
    run(asUser(home, "tar", "-xzf", "-").redirectInput(archive.toFile()));
    Files.createSymbolicLink(home.resolve("tarn"), Path.of(RELEASE, "bin/tarn"));
    assertThat(run(asUser(home, "./tarn", "--version")).strip())
        .isEqualTo(RELEASE.replaceFirst("-", " "));

    Path log = Scratch.file("");
    Process tarn =
        asUser(home, home.resolve(RELEASE + "/bin/tarn").toString(), "serve", "--port=0")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> Files.readString(log).contains("Token") || !tarn.isAlive());
      String greeting = Files.readString(log);
      assertThat(greeting).contains("Tarn is ready.").doesNotContain("WARN");
      Path tokenFile = Path.of(after("Token +in", greeting));
      assertThat(tokenFile).startsWith(home);
      assertThat(Files.getAttribute(tokenFile, "unix:uid")).isNotEqualTo(0);

      assertServesATable(after("URI", greeting), Files.readString(tokenFile));
    } finally {
      tarn.destroy();
      tarn.onExit().join();
    }
    assertThat(tarn.exitValue()).isZero();
  }

  private static void assertServesATable(String uri, String token) {
    new Api(uri, Map.of())
        .as(token)
        .post("/v1/projects/default/catalogs/local/namespaces", "{`namespace`:[`ns`]}")
        .ok();
    Table table =
        Lake.client(
                Map.of(
                    "uri",
                    uri,
                    "header.Authorization",
                    "Bearer " + token,
                    "io-impl",
                    LocalFileIO.class.getName()))
            .createTable(Lake.name("t"), Lake.SCHEMA);
    DataFile file = Lake.append(table);
    assertThat(Lake.contents(table)).containsExactly(file.location());
  }

  private static List<String> libraries(String paths) {
    return Pattern.compile("lib/(?!tarn-|embedded-postgres)\\S+")
        .matcher(paths)
        .results()
        .map(MatchResult::group)
        .sorted()
        .toList();
  }

  private static Path archive(String system) {
    return Path.of("target", RELEASE + "-" + system + ".tar.gz");
  }

  private static String after(String label, String text) {
    return Pattern.compile("(?m)^ +" + label + " +(.*)")
        .matcher(text)
        .results()
        .collect(MoreCollectors.onlyElement())
        .group(1);
  }

  private static ProcessBuilder asUser(Path home, String... command) {
    List<String> words = new ArrayList<>();
    if (ROOT) {
      words.addAll(List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
    }
    words.addAll(List.of(command));
    ProcessBuilder builder = new ProcessBuilder(words).directory(home.toFile());
    builder.environment().keySet().removeIf(name -> name.matches("(TARN|XDG)_.*"));
    builder.environment().put("HOME", home.toString());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return builder;
  }

  private static String run(ProcessBuilder command) throws IOException {
    Process process = command.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
    return output;
  }
}
