package dev.tarn.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;

class DataDirTest {
  private final Path folder = Scratch.folder().resolve("share/tarn");

  private static String mode(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }

  @Test
  void onlyItsOwnerOpensANewFolder() throws IOException {
    new DataDir(folder).prepare();

    assertThat(mode(folder)).isEqualTo("rwx------");
    assertThat(mode(folder.resolve("admin-token"))).isEqualTo("rw-------");
  }

  @Test
  void closesAFolderThatAnEarlierStartLeftOpen() throws IOException {
    String token = new DataDir(folder).prepare();
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));

    assertThat(new DataDir(folder).prepare()).isEqualTo(token);
    assertThat(mode(folder)).isEqualTo("rwx------");
  }

  @Test
  void closesOnlyTheWarehouseInAFolderThatAllUsersShare() throws IOException {
    Files.setAttribute(Files.createDirectories(folder), "unix:mode", 01777);

    new DataDir(folder).prepare();

    assertThat(mode(folder)).isEqualTo("rwxrwxrwx");
    assertThat(mode(folder.resolve("warehouse"))).isEqualTo("rwx------");
  }
}
