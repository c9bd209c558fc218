; Installs Stet for the present user alone. packaging/windows/pack compiles this, and defines the capitalised names
; BUNDLE, ARTWORK, REMOVALS, VERSION, KILOBYTES and OUTPUT.

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define APPS_ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Stet"
!define CLASSES "Software\Classes"
!define FILE_TYPE "Stet.Project"
!define EDITOR "$INSTDIR\stet-editor.exe"
!define UNINSTALLER "$INSTDIR\uninstall.exe"
!define SHORTCUT "$SMPROGRAMS\Stet.lnk"

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
Name Stet
BrandingText "Stet ${VERSION}"
OutFile "${OUTPUT}"
; The user's settings and lists are in $LOCALAPPDATA\Stet, which nothing here touches.
InstallDir "$LOCALAPPDATA\Programs\Stet"
InstallDirRegKey HKCU "${APPS_ENTRY}" InstallLocation
AllowSkipFiles off

!define MUI_ICON "${ARTWORK}/stet.ico"
!define MUI_UNICON "${ARTWORK}/stet.ico"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${ARTWORK}/welcome.bmp"
!define MUI_WELCOMEPAGE_TITLE "Install Stet ${VERSION}"
!define MUI_WELCOMEPAGE_TEXT "Stet will be installed for you alone, so you need no administrator's password.$\n$\n\
    If you already have Stet, this version takes its place. Your work, lists and settings stay as they are."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TITLE "Stet is installed"
!define MUI_FINISHPAGE_TEXT "You will find Stet in the Start menu. A double click on a Stet project opens it too."
!define MUI_FINISHPAGE_RUN "${EDITOR}"
!define MUI_FINISHPAGE_RUN_TEXT "Open Stet now"
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your work, lists, settings and downloaded models stay."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows lets nobody write to a program that is running. A silent run doesn't ask, and ends with status 2.
!macro WaitUntilClosed program
    ${DoWhile} ${FileExists} "${program}"
        ClearErrors
        FileOpen $0 "${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
                "Stet is open. Save your work and close Stet, then click Retry." /SD IDCANCEL IDCANCEL`
            SetErrorLevel 2
            Quit
        ${EndIf}
    ${Loop}
!macroend

!macro WaitUntilStetIsClosed
    !insertmacro WaitUntilClosed "${EDITOR}"
    !insertmacro WaitUntilClosed "$INSTDIR\stet.exe"
!macroend

!macro TellExplorerThatFileTypesChanged
    !define /ifndef SHCNE_ASSOCCHANGED 0x08000000
    System::Call "shell32::SHChangeNotify(i ${SHCNE_ASSOCCHANGED}, i 0, p 0, p 0)"
!macroend

Function .onInit
    ${IfNot} ${AtLeastWin10}
    ${OrIfNot} ${RunningX64}
        MessageBox MB_ICONSTOP "Stet needs a 64-bit Windows 10 or 11." /SD IDOK
        Abort
    ${EndIf}
FunctionEnd

Section
    !insertmacro WaitUntilStetIsClosed
    ${If} ${FileExists} "${UNINSTALLER}"
        DetailPrint "Removing the version that was here"
        ; Only the old uninstaller knows the old files. With _?= it runs in place, so it can be waited for.
        ExecWait '"${UNINSTALLER}" /S /UPGRADE _?=$INSTDIR'
    ${EndIf}

    ; These come first, so that an installation that is cut short can still be removed.
    SetOutPath $INSTDIR
    WriteUninstaller "${UNINSTALLER}"
    WriteRegStr HKCU "${APPS_ENTRY}" DisplayName Stet
    WriteRegStr HKCU "${APPS_ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${APPS_ENTRY}" DisplayIcon "${EDITOR}"
    WriteRegStr HKCU "${APPS_ENTRY}" InstallLocation $INSTDIR
    WriteRegStr HKCU "${APPS_ENTRY}" UninstallString '"${UNINSTALLER}"'
    WriteRegStr HKCU "${APPS_ENTRY}" QuietUninstallString '"${UNINSTALLER}" /S'
    WriteRegDWORD HKCU "${APPS_ENTRY}" EstimatedSize ${KILOBYTES}
    WriteRegDWORD HKCU "${APPS_ENTRY}" NoModify 1
    WriteRegDWORD HKCU "${APPS_ENTRY}" NoRepair 1

    File /r "${BUNDLE}\*"

    ; Stet starts in the folder that SetOutPath names. No file dialog should open among the program's files.
    SetOutPath $DOCUMENTS
    CreateShortcut "${SHORTCUT}" "${EDITOR}"
    WriteRegStr HKCU "${CLASSES}\.stet" "" ${FILE_TYPE}
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}" "" "Stet project"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\DefaultIcon" "" "${EDITOR},0"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\shell\open\command" "" '"${EDITOR}" "%1"'
    !insertmacro TellExplorerThatFileTypesChanged
SectionEnd

Section Uninstall
    !insertmacro WaitUntilStetIsClosed
    ; This names each installed file and folder, so whatever the user has put among them stays.
    !include /CHARSET=UTF8 "${REMOVALS}"

    ; An upgrade keeps the shortcut, since Windows would unpin Stet from the Start menu if the shortcut went.
    ClearErrors
    ${GetOptions} $CMDLINE /UPGRADE $0
    ${IfNot} ${Errors}
        Return
    ${EndIf}

    Delete "${SHORTCUT}"
    ReadRegStr $0 HKCU "${CLASSES}\.stet" ""
    ${If} $0 == ${FILE_TYPE}
        DeleteRegKey HKCU "${CLASSES}\.stet"
    ${EndIf}
    DeleteRegKey HKCU "${CLASSES}\${FILE_TYPE}"
    !insertmacro TellExplorerThatFileTypesChanged
    Delete "${UNINSTALLER}"
    RMDir $INSTDIR
    DeleteRegKey HKCU "${APPS_ENTRY}"
SectionEnd
