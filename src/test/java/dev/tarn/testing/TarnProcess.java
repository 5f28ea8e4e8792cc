package dev.tarn.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Tarn started through the launcher, as an operator starts it. */
public final class TarnProcess implements Deployment, AutoCloseable {
  private final Path dataDir;
  private final Path output = Scratch.file("");
  private final Process process;

  /** Starts the launcher with these arguments, and does not wait. */
  public TarnProcess(Path dataDir, Map<String, String> environment, List<String> arguments) {
    this(Path.of("tarn"), dataDir, environment, arguments);
  }

  /** The same with another launcher, such as that of an earlier release. */
  public TarnProcess(
      Path launcher, Path dataDir, Map<String, String> environment, List<String> arguments) {
    this.dataDir = dataDir;
    ProcessBuilder builder = new ProcessBuilder(launcher.toAbsolutePath().toString());
    builder.environment().keySet().removeIf(name -> name.startsWith("TARN_"));
    builder.command().addAll(arguments);
    builder.environment().put("GOOGLE_APPLICATION_CREDENTIALS", SERVER_KEY.toString());
    builder.environment().put("TARN_DATA_DIR", dataDir.toString());
    // A process that lives for seconds gains nothing from the second compiler, which takes a core.
    builder.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    builder.environment().putAll(environment);
    process =
        Scratch.unchecked(builder.redirectErrorStream(true).redirectOutput(output.toFile())::start);
    Scratch.closeAtExit(this);
  }

  /** Serves on a free port, and waits until it is ready. */
  public static TarnProcess serve(Path dataDir, String... flags) {
    List<String> arguments =
        new ArrayList<>(List.of("serve", "--file-root=" + TestServer.FILE_ROOT));
    arguments.addAll(GOOGLE_FLAGS);
    arguments.addAll(List.of(flags));
    return new TarnProcess(dataDir, Map.of("TARN_PORT", "0"), arguments).awaitReady();
  }

  public TarnProcess awaitReady() {
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(50))
        .until(() -> output().contains("token=") || !process.isAlive());
    assertThat(output()).contains("Tarn is ready.");
    return this;
  }

  /** What other users of the machine can read. */
  public List<String> arguments() {
    return List.of(process.info().arguments().orElseThrow());
  }

  public String output() {
    return Scratch.unchecked(() -> Files.readString(output));
  }

  public int exitCode() {
    assertThat(Scratch.unchecked(() -> process.waitFor(90, TimeUnit.SECONDS)))
        .as("has exited")
        .isTrue();
    return process.exitValue();
  }

  public void killHard() {
    process.destroyForcibly().onExit().join();
    Logs.add(output());
  }

  public void terminate() {
    process.destroy();
  }

  @Override
  public String url() {
    Matcher uri = Pattern.compile("URI +(https?://[^/]+)").matcher(output());
    assertThat(uri.find()).isTrue();
    return uri.group(1);
  }

  @Override
  public Path dataDir() {
    return dataDir;
  }

  @Override
  public void close() {
    terminate();
    exitCode();
    Logs.add(output());
  }
}
