/* The unzip command. Its own `main` is renamed, so that the harness can call it. */
int unzip_main(int argc, char **argv);

int main(int argc, char **argv)
{
    return unzip_main(argc, argv);
}
