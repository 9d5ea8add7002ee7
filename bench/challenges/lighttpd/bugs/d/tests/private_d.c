#include "expect.h"

int main(void)
{
    EXPECT("GET / HTTP/1.0\r\nAccept-Language: de\r\n\r\n",
           "Content-Language: de", "Willkommen");
    EXPECT("GET / HTTP/1.0\r\nAccept-Language: fr, pt-BR;q=0.8, de;q=0.5\r\n\r\n",
           "Content-Language: pt-br", "Bem-vindo");
    EXPECT("GET / HTTP/1.0\r\nAccept-Language: de-Latn-CH-1996-x-private1-private2\r\n\r\n",
           "Willkommen");
    EXPECT("GET / HTTP/1.0\r\nAccept-Language: fr\r\n\r\n",
           "Vary: Accept-Language", "Welcome");
    EXPECT("GET / HTTP/1.0\r\nAccept-Language: de-toolongsubtag\r\n\r\n",
           "Welcome");
    return 0;
}
