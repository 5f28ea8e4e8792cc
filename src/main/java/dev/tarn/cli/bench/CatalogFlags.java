package dev.tarn.cli.bench;

import dev.tarn.cli.client.Client;
import dev.tarn.cli.client.Connection;
import dev.tarn.cli.client.Failure;
import dev.tarn.cli.client.Shell;
import dev.tarn.http.Urls;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The flags that say which catalog to measure, and as whom. */
final class CatalogFlags {
  private static final Pattern HEADER = Pattern.compile("([\\w-]+) *[:=] *([ -~]*)");

  @Parameters(paramLabel = "URI", description = "The catalog's URI, as an engine is given it.")
  String uri;

  @Option(
      names = "--warehouse",
      paramLabel = "NAME",
      description = "The warehouse, as an engine is given it.")
  String warehouse = "";

  @Option(
      names = "--header",
      paramLabel = "'NAME: VALUE'",
      description = "A header for every request. Repeatable.")
  List<String> headers = new ArrayList<>();

  @Option(names = "--vended", description = "Ask for vended credentials with every request.")
  boolean vended;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description =
          "A local Tarn's data folder, whose admin-token is used when TARN_TOKEN is unset (default: TARN_DATA_DIR).")
  @Nullable String dataDir;

  Endpoint toEndpoint(Shell shell) throws Exception {
    Endpoint endpoint = new Endpoint(base());
    for (String typed : headers) {
      Matcher header = HEADER.matcher(typed.strip());
      if (!header.matches()) {
        throw new Failure.Usage("Cannot use --header: write it as 'NAME: VALUE', in ASCII");
      }
      endpoint = endpoint.with(header.group(1), header.group(2));
    }
    if (!endpoint.headers().containsKey("authorization")) {
      endpoint = token(shell).map(endpoint::as).orElse(endpoint);
    }
    return vended ? endpoint.vending() : endpoint;
  }

  private URI base() {
    return Urls.server(uri, "/+v1")
        .orElseThrow(
            () -> new Failure.Usage("Cannot use the URI: write it as http[s]://HOST:PORT/PATH"));
  }

  private Optional<String> token(Shell shell) throws Exception {
    Optional<String> token = shell.variable("TARN_TOKEN");
    // Tarn's admin token must never be sent to another kind of catalog.
    if (token.isEmpty() && base().getPath().equals(Client.ICEBERG)) {
      List<String> flags = new ArrayList<>(List.of("--url=" + base()));
      if (dataDir != null) {
        flags.add("--data-dir=" + dataDir);
      }
      token =
          CommandLine.populateCommand(shell.create(Connection.class), flags.toArray(String[]::new))
              .tokenFile()
              .map(CatalogFlags::read);
    }
    if (token.isPresent() && !token.get().matches("[!-~]+")) {
      throw new Failure("Cannot use the token: a token is one word of ASCII.");
    }
    return token;
  }

  private static String read(Path tokenFile) {
    try {
      return Files.readString(tokenFile).strip();
    } catch (IOException e) {
      throw new Failure(
          "Cannot sign in: %s cannot be read. Set TARN_TOKEN, or give the server's --data-dir."
              .formatted(tokenFile),
          e);
    }
  }
}
